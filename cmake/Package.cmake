# Poynting::poynting, the one target that users link, and the files that find_package reads.
include(CMakePackageConfigHelpers)

add_library(poynting INTERFACE)
add_library(Poynting::poynting ALIAS poynting)
target_link_libraries(poynting INTERFACE poynting_tools)
install(TARGETS poynting EXPORT PoyntingTargets)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Poynting)
install(EXPORT PoyntingTargets NAMESPACE Poynting:: DESTINATION ${package_dir})
write_basic_package_version_file(PoyntingConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/PoyntingConfig.cmake.in PoyntingConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/PoyntingConfig.cmake cmake/Dependencies.cmake cmake/Cad.cmake
              ${PROJECT_BINARY_DIR}/PoyntingConfigVersion.cmake
        DESTINATION ${package_dir})
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY configs docs examples TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ ZIP)
  set(CPACK_PACKAGE_FILE_NAME poynting-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "${PROJECT_SOURCE_DIR}/(build[^/]*|runs)/" "_cache/" "__pycache__/")
  include(CPack)
endif()
