# One library, which a folder of links presents under the names of NVIDIA's four. It is never built
# with sanitizers, since it switches stacks and brings checks of its own.
find_package(Boost 1.70 REQUIRED COMPONENTS context)

set(kernel_flags -std=c++20 -O1 -fPIC -fvisibility=hidden -march=native -ffp-contract=off -fno-exceptions
                 -fsanitize=thread,alignment -Wno-unknown-pragmas -Wno-attributes)
set(link_flag -Wl,--wrap=__ubsan_handle_type_mismatch_v1)
add_library(stand_in_kernels OBJECT kernels.cpp)
target_compile_options(stand_in_kernels PRIVATE ${kernel_flags})
target_include_directories(stand_in_kernels PRIVATE .. ${PROJECT_SOURCE_DIR}/autodiff/src)

add_library(stand_in SHARED blas.cpp compiler.cpp devices.cpp driver.cpp lapack.cpp memory.cpp solver.cpp
                            threads.cpp)
target_compile_features(stand_in PRIVATE cxx_std_20)
target_compile_options(stand_in PRIVATE -O2 -fno-semantic-interposition -Wall -Wextra -Wshadow
  -Wno-missing-field-initializers $<$<BOOL:${POYNTING_WERROR}>:-Werror>)
target_link_options(stand_in PRIVATE ${link_flag})
list(JOIN kernel_flags " " kernel_flags)
target_compile_definitions(stand_in PRIVATE POYNTING_STAND_IN_ITSELF POYNTING_KERNEL_FLAGS="${kernel_flags}"
  POYNTING_HOST_COMPILER="${CMAKE_CXX_COMPILER}" POYNTING_LANGUAGE_HEADER="${CMAKE_CURRENT_SOURCE_DIR}/language.h"
  POYNTING_LINK_FLAG="${link_flag}" POYNTING_STAND_IN_CACHE="${CMAKE_CURRENT_BINARY_DIR}/compiled")
target_include_directories(stand_in PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(stand_in SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(stand_in PRIVATE stand_in_kernels Boost::context fmt::fmt ${CMAKE_DL_LIBS})

# cuSOLVER's major version is not the toolkit's.
find_file(POYNTING_CUSOLVER_HEADER cusolver_common.h HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
file(STRINGS ${POYNTING_CUSOLVER_HEADER} solver_major REGEX "define CUSOLVER_VER_MAJOR")
string(REGEX MATCH "[0-9]+" solver_major "${solver_major}")
foreach(name cuda.so.1 cublas.so.${CUDAToolkit_VERSION_MAJOR} cusolver.so.${solver_major}
             nvrtc.so.${CUDAToolkit_VERSION_MAJOR})
  file(CREATE_LINK libstand_in.so ${CMAKE_CURRENT_BINARY_DIR}/lib${name} SYMBOLIC)
endforeach()

find_path(POYNTING_NCCL_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(POYNTING_HAS_MPI AND POYNTING_NCCL_DIR)
  add_library(stand_in_nccl SHARED nccl.cpp)
  set_target_properties(stand_in_nccl PROPERTIES OUTPUT_NAME nccl SOVERSION 2)
  target_compile_features(stand_in_nccl PRIVATE cxx_std_20)
  target_compile_options(stand_in_nccl PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${POYNTING_WERROR}>:-Werror>)
  target_compile_definitions(stand_in_nccl PRIVATE POYNTING_STAND_IN_ITSELF OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_include_directories(stand_in_nccl PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(stand_in_nccl SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${POYNTING_NCCL_DIR})
  target_link_libraries(stand_in_nccl PRIVATE stand_in MPI::MPI_C fmt::fmt)
endif()
