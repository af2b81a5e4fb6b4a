# A project of its own, which uses an installed Poynting.
cmake_minimum_required(VERSION 3.22)
project(PoyntingExamples LANGUAGES CXX)

find_package(Poynting 0.1 REQUIRED)

foreach(example own_residual train_and_predict)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE Poynting::poynting)
endforeach()

enable_testing()
add_test(NAME own_residual COMMAND own_residual)
add_test(NAME train_and_predict
         COMMAND train_and_predict ${PROJECT_SOURCE_DIR}/../configs/pulse.yaml)
