# Finds the CUDA Toolkit, and sets POYNTING_HAS_CUDA. Nothing links to CUDA: nvcc only makes an image
# that goes into the library, and NVIDIA's libraries are loaded when a GPU is first used.
set(POYNTING_HAS_CUDA OFF)
if(POYNTING_CUDA STREQUAL "AUTO")
  find_package(CUDAToolkit 12 QUIET)
elseif(POYNTING_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
endif()

set(poynting_architectures 75 80 86 89 90)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND poynting_architectures 100 120)
endif()
if(CUDAToolkit_FOUND)
  set(POYNTING_CUDA_ARCHITECTURES ${poynting_architectures} CACHE STRING
      "The GPUs to build machine code for, oldest first; others compile the first one's PTX")
endif()

set(poynting_nvcc ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${CMAKE_CXX_COMPILER} -std=c++20)
if(POYNTING_CUDA AND CUDAToolkit_FOUND)
  # A toolkit may lack its libraries' headers, or refuse this compiler.
  set(probe ${PROJECT_BINARY_DIR}/cuda_probe.cu)
  file(WRITE ${probe} "#include <cublas_v2.h>\n#include <cuda.h>\n#include <cusolverDn.h>\n#include <nvrtc.h>\n")
  execute_process(COMMAND ${poynting_nvcc} -E ${probe} RESULT_VARIABLE failed OUTPUT_QUIET
                  ERROR_VARIABLE reason)
  if(NOT failed)
    set(POYNTING_HAS_CUDA ON)
  elseif(POYNTING_CUDA STREQUAL "AUTO")
    message(WARNING "Building without the GPU back end, as nvcc fails:\n${reason}")
  else()
    message(FATAL_ERROR "nvcc fails:\n${reason}")
  endif()
elseif(POYNTING_CUDA STREQUAL "AUTO")
  message(NOTICE "Building without the GPU back end, as no CUDA Toolkit 12 or later was found")
endif()

# Writes the source file `output`, which holds the compiled `kernels`, and the text of the headers
# that follow. All are named from the folder `root`.
function(poynting_embed_kernels output root kernels)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/built_in.fatbin)
  set(flags --fmad=false -Xptxas=--warn-on-spills -Xfatbin=-compress-all --threads 2)
  foreach(architecture IN LISTS POYNTING_CUDA_ARCHITECTURES)
    list(APPEND flags -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  # PTX serves only later GPUs, and the list has gaps, such as sm_110.
  list(GET POYNTING_CUDA_ARCHITECTURES 0 oldest)
  list(APPEND flags -gencode=arch=compute_${oldest},code=compute_${oldest})
  if(POYNTING_WERROR)
    list(APPEND flags -Werror=all-warnings)
  endif()
  add_custom_command(OUTPUT ${image} DEPENDS ${root}/${kernels} DEPFILE ${image}.d
    COMMAND ${poynting_nvcc} ${flags} -I${root} -MD -MF ${image}.d --fatbin ${root}/${kernels} -o ${image}
    COMMENT "Compiling the built-in GPU kernels" VERBATIM)

  set(headers "")
  foreach(header IN LISTS ARGN)
    file(READ ${root}/${header} text)
    string(APPEND headers "    {\"${header}\", R\"header(${text})header\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${header})
  endforeach()
  configure_file(${root}/cuda/embedded.cpp.in ${output} @ONLY)
  set_source_files_properties(${output} PROPERTIES OBJECT_DEPENDS ${image})
endfunction()
