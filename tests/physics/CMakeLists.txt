poynting_tests(physics free_space_test.cpp problem_test.cpp residuals_test.cpp)
