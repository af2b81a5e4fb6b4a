find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Poynting needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
endif()

# Each optional library has a file that takes its place when it is absent.
set(excluded "ranks/mpi")
if(POYNTING_HAS_MPI)
  set(excluded "ranks/absent")
endif()
if(POYNTING_HAS_CUDA)
  string(APPEND excluded "|cuda/absent")
else()
  string(APPEND excluded "|cuda/(api|blas|compiler|driver|library|nccl|solver|watchdog)")
endif()
poynting_layer(autodiff
  HOT "core|cpu|cpu/bfloat16|derivatives|fusion|ops|optim|run"
  ALONE "cpu/(factorize|fft|kernels|bfloat16/x86)|ranks/(mpi|absent)"
  EXCLUDE ${excluded})
target_link_libraries(poynting_autodiff PRIVATE hwy::hwy OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS}
                                                $<BUILD_INTERFACE:Eigen3::Eigen>)
target_compile_definitions(poynting_autodiff PRIVATE EIGEN_DONT_PARALLELIZE)

if(POYNTING_HAS_MPI)
  target_link_libraries(poynting_autodiff INTERFACE $<LINK_ONLY:MPI::MPI_C>)
  target_include_directories(poynting_autodiff SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
  set_source_files_properties(src/ranks/mpi.cpp PROPERTIES
    COMPILE_DEFINITIONS "OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX")
endif()

if(POYNTING_HAS_CUDA)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
  poynting_embed_kernels(${embedded} ${CMAKE_CURRENT_SOURCE_DIR}/src gpu/kernels/built_in.cu
    core/host_and_device.h gpu/kernels/launch.h gpu/kernels/platform.cuh gpu/kernels/primitives.cuh
    gpu/kernels/sine.cuh gpu/kernels/special_functions.cuh gpu/kernels/tile.cuh
    gpu/kernels/tile_gemm.cuh gpu/kernels/fused_launch.cuh ops/elementwise.def ops/elementwise_names.h
    ops/integer.h ops/random_bits.h ops/real.h ops/sine_series.h)
  target_sources(poynting_autodiff PRIVATE ${embedded})
  target_include_directories(poynting_autodiff SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(poynting_autodiff PRIVATE
    POYNTING_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
endif()
