poynting_tests(solvers accuracy_test.cpp checkpoint_test.cpp fit_test.cpp pinn_test.cpp training_test.cpp)
add_subdirectory(fdtd)
