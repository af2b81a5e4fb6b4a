poynting_tests(apps predict_test.cpp simulate_test.cpp train_test.cpp)
target_link_libraries(apps_tests PRIVATE poynting_data nlohmann_json::nlohmann_json)
target_compile_definitions(apps_tests PRIVATE POYNTING_PROGRAMS="$<TARGET_FILE_DIR:maxwell_train>")
add_dependencies(apps_tests maxwell_train maxwell_predict maxwell_simulate maxwell_optimize)
