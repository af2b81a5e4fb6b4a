# The C++ halves of the benchmarks. Their Python scripts run them.
find_package(nlohmann_json 3.9 REQUIRED)

add_executable(engine_speed engine_speed.cpp)
add_executable(print_catalogue print_catalogue.cpp ../tests/support/catalogue.cpp)
target_include_directories(print_catalogue PRIVATE ../tests)
target_compile_options(print_catalogue PRIVATE -O0)
foreach(program engine_speed print_catalogue)
  poynting_configure(${program})
  target_link_libraries(${program} PRIVATE poynting_autodiff nlohmann_json::nlohmann_json)
endforeach()

add_executable(gradient_cost gradient_cost.cpp)
poynting_configure(gradient_cost)
target_link_libraries(gradient_cost PRIVATE Poynting::poynting fmt::fmt)

if(TARGET stand_in)
  add_executable(gpu_counts gpu_counts.cpp)
  poynting_configure(gpu_counts)
  target_include_directories(gpu_counts PRIVATE ../tests)
  target_link_libraries(gpu_counts PRIVATE Poynting::poynting nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
  add_dependencies(gpu_counts stand_in)
endif()

add_executable(fma_peak fma_peak.cpp)
poynting_configure(fma_peak)
target_compile_options(fma_peak PRIVATE -O2 -march=native -ffp-contract=fast)
target_link_libraries(fma_peak PRIVATE OpenMP::OpenMP_CXX)
