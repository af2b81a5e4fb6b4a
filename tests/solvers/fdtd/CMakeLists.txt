# CTest gives each test a core, and a wavefront's threads wait for each other.
set(environment OMP_NUM_THREADS=1)
poynting_tests(fdtd engine_test.cpp gradient_test.cpp ports_test.cpp setup_test.cpp
  walls_test.cpp waves_test.cpp)
target_include_directories(fdtd_tests PRIVATE ${PROJECT_SOURCE_DIR}/solvers/src)
target_link_libraries(fdtd_tests PRIVATE poynting_solvers)
