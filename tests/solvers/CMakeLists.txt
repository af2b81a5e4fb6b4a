poynting_tests(solvers
  accuracy_test.cpp checkpoint_test.cpp dimensions_test.cpp equations_test.cpp fit_test.cpp
  maxwell_test.cpp mixed_precision_test.cpp pinn_test.cpp sampling_test.cpp surrogate_test.cpp
  sweep_test.cpp training_test.cpp)
add_subdirectory(fdtd)
