cmake_minimum_required(VERSION 3.22)
project(Poynting VERSION 0.1.0 LANGUAGES C CXX)

option(POYNTING_TESTS "Build the tests and the benchmarks" OFF)
option(POYNTING_PYTHON "Build the Python package" OFF)
option(POYNTING_WERROR "Treat compiler warnings as errors" OFF)
set(POYNTING_CUDA AUTO CACHE STRING "The GPU back end: ON, OFF, or AUTO for wherever nvcc is found")
set(POYNTING_CUDA_ARCHITECTURES 75 80 86 89 90 CACHE STRING
    "The GPUs to build machine code for; later ones compile the last one's PTX")
set(POYNTING_MPI AUTO CACHE STRING "Runs on several ranks: ON, OFF, or AUTO for wherever MPI is found")
set(POYNTING_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/Cuda.cmake)
include(cmake/Mpi.cmake)

# Each layer may use only those before it.
add_subdirectory(autodiff)
add_subdirectory(data)
add_subdirectory(physics)
add_subdirectory(solvers)
include(cmake/Package.cmake)
if(NOT SKBUILD)  # pip builds no programs.
  add_subdirectory(apps)
endif()
if(POYNTING_PYTHON)
  add_subdirectory(python)
endif()

if(POYNTING_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
