# Gives a target the project's language level, warnings and sanitizers. Further arguments are headers
# to precompile, beside the usual standard ones.
function(poynting_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                                           -Wno-missing-field-initializers)
  if(ARGN)
    target_precompile_headers(${target} PRIVATE <algorithm> <complex> <filesystem> <functional> <map>
      <memory> <optional> <span> <unordered_map> <vector> ${ARGN})
  endif()
  if(POYNTING_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(POYNTING_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${POYNTING_SANITIZE}
                                             -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${POYNTING_SANITIZE})
  endif()
endfunction()

# Defines the library poynting_<name> from the current folder. A layer sees the headers of the
# layers it links and no others. Headers under internal/ serve later layers and are not installed.
function(poynting_layer name)
  add_library(poynting_${name} STATIC ${ARGN})
  poynting_configure(poynting_${name} <fmt/format.h>)
  set_target_properties(poynting_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                    EXPORT_NAME ${name})
  target_include_directories(poynting_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  target_link_libraries(poynting_${name} PRIVATE fmt::fmt)
  # So that messages name the line of the user, never one of ours.
  target_compile_definitions(poynting_${name} PRIVATE POYNTING_CALLER=nullptr)
  install(TARGETS poynting_${name} EXPORT PoyntingTargets)
  install(DIRECTORY include/ TYPE INCLUDE PATTERN internal EXCLUDE)
endfunction()
