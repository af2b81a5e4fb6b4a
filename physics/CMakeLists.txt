poynting_layer(physics
  src/custom_problem.cpp src/excitation.cpp src/geometry.cpp src/material.cpp src/parameters.cpp
  src/problem.cpp src/read_geometry.cpp src/surfaces.cpp src/waveform.cpp
  src/formulas/expression.cpp src/formulas/jets.cpp src/formulas/numbers.cpp
  src/formulas/parser.cpp
  src/maxwell/curl.cpp src/maxwell/natural_units.cpp src/maxwell/near_field.cpp
  src/maxwell/walls.cpp
  src/te/free_space.cpp src/te/problem.cpp)
target_link_libraries(poynting_physics PUBLIC poynting_data PRIVATE OpenMP::OpenMP_CXX)
