find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3.1 CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs nanobind 3.1 or a later 3.x: run "
                      "${Python_EXECUTABLE} -m pip install nanobind, or set Python_EXECUTABLE")
endif()

nanobind_add_module(poynting_python NB_SUPPRESS_WARNINGS
  src/module.cpp src/cad.cpp src/conversions.cpp src/derivatives.cpp src/graphs.cpp src/layers.cpp
  src/models.cpp src/operations.cpp src/optimizers.cpp src/problems.cpp src/programs.cpp
  src/results.cpp src/runs.cpp src/shapes.cpp src/simulations.cpp src/tensors.cpp src/trainers.cpp
  src/values.cpp src/variables.cpp)
poynting_configure(poynting_python)
set_target_properties(poynting_python PROPERTIES UNITY_BUILD ${POYNTING_UNITY} UNITY_BUILD_BATCH_SIZE 9)
# Python's traceback names the line of the user.
target_compile_definitions(poynting_python PRIVATE POYNTING_CALLER=nullptr)
target_link_libraries(poynting_python PRIVATE poynting_programs Poynting::poynting OpenMP::OpenMP_CXX)
# Nothing of ours can then be mistaken for a symbol of another package.
target_link_options(poynting_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
if(POYNTING_HAS_MPI)
  # The linker takes this in place of the library's mpi.cpp, so any build gives a package without MPI.
  target_sources(poynting_python PRIVATE ${PROJECT_SOURCE_DIR}/autodiff/src/ranks/absent.cpp)
  target_include_directories(poynting_python PRIVATE ${PROJECT_SOURCE_DIR}/autodiff/src)
endif()

# The package is laid out whole in the build, for the tests and for scripts/wheel.sh.
set(package ${CMAKE_CURRENT_BINARY_DIR}/poynting)
set_target_properties(poynting_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS poynting/*.py poynting/*.pyi poynting/py.typed)
file(GLOB earlier ${package}/*.py ${package}/*.pyi)
file(REMOVE ${package}/py.typed ${earlier})
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/_poynting_commands
     ${CMAKE_CURRENT_BINARY_DIR}/_poynting_commands SYMBOLIC)

install(TARGETS poynting_python LIBRARY DESTINATION poynting COMPONENT python EXCLUDE_FROM_ALL)
