poynting_layer(physics
  src/free_space.cpp src/maxwell.cpp src/mur.cpp src/natural_units.cpp src/near_field.cpp
  src/problem.cpp)
target_link_libraries(poynting_physics PUBLIC poynting_data PRIVATE OpenMP::OpenMP_CXX)
