poynting_layer(autodiff src/array.cpp src/tape.cpp src/tensor.cpp)
