# Poynting::poynting, the one target that users link, and the files that find_package reads.
include(CMakePackageConfigHelpers)

add_library(poynting INTERFACE)
add_library(Poynting::poynting ALIAS poynting)
target_link_libraries(poynting INTERFACE poynting_solvers)
install(TARGETS poynting EXPORT PoyntingTargets)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Poynting)
install(EXPORT PoyntingTargets NAMESPACE Poynting:: DESTINATION ${package_dir})
write_basic_package_version_file(PoyntingConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/PoyntingConfig.cmake cmake/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/PoyntingConfigVersion.cmake
        DESTINATION ${package_dir})
