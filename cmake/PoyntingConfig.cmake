# CMake's search for HDF5 compiles a C program, which a project in C++ alone could not.
enable_language(C)
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/PoyntingTargets.cmake)
