find_package(Eigen3 3.4 REQUIRED NO_MODULE)

poynting_layer(autodiff
  src/array.cpp src/compile.cpp src/derivatives.cpp src/tape.cpp src/tensor.cpp
  src/cpu/eager.cpp src/cpu/kernels.cpp src/cpu/processor.cpp
  src/fusion/lowering.cpp src/fusion/plan.cpp src/fusion/regions.cpp src/fusion/sweep.cpp
  src/graph/graph.cpp src/graph/listing.cpp src/graph/passes.cpp
  src/nn/network.cpp
  src/ops/elementwise.cpp src/ops/layout.cpp src/ops/operation.cpp src/ops/products.cpp
  src/ops/random.cpp
  src/optim/eigenvectors.cpp src/optim/optimizer.cpp src/optim/rules.cpp src/optim/schedule.cpp)
target_link_libraries(poynting_autodiff PRIVATE hwy::hwy OpenMP::OpenMP_CXX
                                                $<BUILD_INTERFACE:Eigen3::Eigen>)
target_compile_definitions(poynting_autodiff PRIVATE EIGEN_DONT_PARALLELIZE)
