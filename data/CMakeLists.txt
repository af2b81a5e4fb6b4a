poynting_layer(data src/error.cpp)
target_link_libraries(poynting_data PUBLIC poynting_autodiff)
