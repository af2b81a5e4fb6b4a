poynting_layer(physics
  src/excitation.cpp src/expression.cpp src/geometry.cpp src/material.cpp src/problem.cpp
  src/read_geometry.cpp src/waveform.cpp
  src/te/free_space.cpp src/te/maxwell.cpp src/te/mur.cpp src/te/natural_units.cpp
  src/te/near_field.cpp src/te/problem.cpp)
target_link_libraries(poynting_physics PUBLIC poynting_data PRIVATE OpenMP::OpenMP_CXX)
