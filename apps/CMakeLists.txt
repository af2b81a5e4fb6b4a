find_package(CLI11 2 REQUIRED)

foreach(program maxwell_train maxwell_predict maxwell_simulate maxwell_optimize maxwell_sweep
                maxwell_report maxwell_convert)
  add_executable(${program} ${program}.cpp)
  if(program STREQUAL "maxwell_train")
    poynting_configure(${program} <CLI/CLI.hpp> <fmt/format.h>)
  else()
    poynting_configure(${program})
    target_precompile_headers(${program} REUSE_FROM maxwell_train)
  endif()
  # Nearly all of their code is the flag parser, which is slow to optimise and runs once.
  target_compile_options(${program} PRIVATE -O0)
  target_link_libraries(${program} PRIVATE Poynting::poynting CLI11::CLI11 fmt::fmt)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  install(TARGETS ${program})
endforeach()
