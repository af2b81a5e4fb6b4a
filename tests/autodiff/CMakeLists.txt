poynting_tests(autodiff fusion_test.cpp kernels_test.cpp operations_test.cpp optimizer_test.cpp
                        random_test.cpp tape_test.cpp)
