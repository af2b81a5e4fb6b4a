poynting_tests(solvers
  accuracy_test.cpp checkpoint_test.cpp fdtd_gradient_test.cpp fdtd_ports_test.cpp fdtd_walls_test.cpp
  fdtd_waves_test.cpp fit_test.cpp pinn_test.cpp training_test.cpp)
