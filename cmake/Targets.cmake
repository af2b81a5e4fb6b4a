# Gives a target the project's language level, warnings and sanitizers.
function(poynting_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                                           -Wno-missing-field-initializers)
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
  poynting_configure(poynting_${name})
  set_target_properties(poynting_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                    EXPORT_NAME ${name})
  target_include_directories(poynting_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  target_link_libraries(poynting_${name} PRIVATE fmt::fmt)
  install(TARGETS poynting_${name} EXPORT PoyntingTargets)
  install(DIRECTORY include/ TYPE INCLUDE PATTERN internal EXCLUDE)
endfunction()
