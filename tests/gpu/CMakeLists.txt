# What NVRTC itself says of the generated kernels. It needs no GPU.
poynting_tests(nvrtc nvrtc_test.cpp)

# CTest runs these under the stand-in, and scripts/gpu_check.sh runs the same program on a GPU.
set(environment ${stand_in_path})
poynting_tests(gpu
  compiled_test.cpp fdtd_test.cpp kernels_test.cpp mixed_precision_test.cpp operations_test.cpp
  programs_test.cpp reports_test.cpp stand_in_test.cpp tensors_test.cpp training_test.cpp)
target_compile_definitions(gpu_tests PRIVATE POYNTING_PROGRAMS="$<TARGET_FILE_DIR:maxwell_train>"
                                             POYNTING_GPU_COUNTS="$<TARGET_FILE:gpu_counts>")
target_link_libraries(gpu_tests PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_dependencies(gpu_tests gpu_counts maxwell_predict maxwell_train stand_in)

foreach(program gpu_tests nvrtc_tests)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/autodiff/src)
  target_link_libraries(${program} PRIVATE samples)
  poynting_link_solvers(${program})
endforeach()
