poynting_tests(physics description_test.cpp free_space_test.cpp problem_test.cpp residuals_test.cpp)
