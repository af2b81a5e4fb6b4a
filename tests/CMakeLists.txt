find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# One test program for a layer, linked to that layer and to nothing after it.
function(poynting_tests layer)
  add_executable(${layer}_tests ${ARGN})
  poynting_configure(${layer}_tests <gmock/gmock.h> <random>)
  # Tests spend their time in the library; optimising them would only slow the build.
  target_compile_options(${layer}_tests PRIVATE -O0)
  target_include_directories(${layer}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests
                                                    ${PROJECT_SOURCE_DIR}/${layer}/src)
  target_compile_definitions(${layer}_tests PRIVATE POYNTING_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${layer}_tests PRIVATE $<TARGET_NAME_IF_EXISTS:poynting_${layer}>
    GTest::gmock GTest::gtest_main rapidcheck fmt::fmt OpenMP::OpenMP_CXX)
  # The autotuner's choices stay in the build, not in the user's cache.
  gtest_discover_tests(${layer}_tests DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS ${layer} ENVIRONMENT "RC_PARAMS=seed=1"
               ENVIRONMENT_MODIFICATION "XDG_CACHE_HOME=set:${PROJECT_BINARY_DIR}/cache")
endfunction()

add_subdirectory(autodiff)
add_subdirectory(data)
add_subdirectory(physics)
add_subdirectory(solvers)
add_subdirectory(apps)
