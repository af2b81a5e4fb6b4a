poynting_layer(physics HOT shapes)
target_link_libraries(poynting_physics PUBLIC poynting_autodiff PRIVATE OpenMP::OpenMP_CXX)
