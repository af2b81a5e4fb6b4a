# NVRTC gets the GPU's kernels as one text, with their own headers in place.
file(READ src/kernels/gpu.cu gpu_text)
foreach(header include/poynting/fdtd/internal/kernels/stencil.h src/kernels/launches.h
               src/kernels/update-inl.h src/kernels/gpu.cu)
  file(READ ${header} text)
  string(REGEX REPLACE "^include/(.*)" "<\\1>" name ${header})
  string(REGEX REPLACE "^src/(.*)" "\"\\1\"" name ${name})
  string(REPLACE "#include ${name}" "${text}" gpu_text "${gpu_text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endforeach()
configure_file(src/engine/gpu_text.cpp.in gpu_text.cpp @ONLY)

poynting_layer(fdtd HOT "engine|grid|geometry" ALONE "kernels/cpu|monitors/pencil|grid/highest_mode|modes/eigenmodes")
find_package(Eigen3 REQUIRED NO_MODULE)
find_path(SPECTRA_INCLUDE_DIR Spectra/GenEigsSolver.h REQUIRED)
target_include_directories(poynting_fdtd SYSTEM PRIVATE ${SPECTRA_INCLUDE_DIR})
target_sources(poynting_fdtd PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/gpu_text.cpp)
target_link_libraries(poynting_fdtd PUBLIC poynting_common PRIVATE hwy::hwy OpenMP::OpenMP_CXX
                                                $<BUILD_INTERFACE:Eigen3::Eigen>)
target_compile_definitions(poynting_fdtd PRIVATE EIGEN_DONT_PARALLELIZE)
