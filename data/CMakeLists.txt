poynting_layer(data src/files.cpp src/text.cpp)
target_link_libraries(poynting_data PUBLIC poynting_autodiff)
