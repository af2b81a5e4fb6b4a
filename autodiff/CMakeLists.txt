find_package(Eigen3 3.4 REQUIRED NO_MODULE)

poynting_layer(autodiff
  src/control/control.cpp src/control/derivation.cpp src/control/records.cpp
  src/control/recursion.cpp src/control/reversal.cpp
  src/core/array.cpp src/core/effects.cpp src/core/memory.cpp src/core/origin.cpp
  src/core/tape.cpp src/core/tensor.cpp
  src/cpu/along_axis.cpp src/cpu/chain.cpp src/cpu/convolution.cpp src/cpu/copy.cpp
  src/cpu/factorize.cpp src/cpu/fft.cpp src/cpu/integer_kernels.cpp src/cpu/kernels.cpp
  src/cpu/matmul.cpp src/cpu/processor.cpp src/cpu/scalar.cpp
  src/debug/anomaly.cpp src/debug/check_compiled.cpp src/debug/gradcheck.cpp src/debug/profile.cpp
  src/derivatives/forward.cpp src/derivatives/jacobians.cpp src/derivatives/reverse.cpp
  src/fusion/lowering.cpp src/fusion/regions.cpp src/fusion/sweep.cpp src/fusion/tuner.cpp
  src/graph/capture.cpp src/graph/graph.cpp src/graph/listing.cpp src/graph/passes.cpp
  src/graph/printing.cpp src/graph/simplify.cpp
  src/nn/layers.cpp src/nn/losses.cpp src/nn/module.cpp src/nn/network.cpp
  src/ops/complex.cpp src/ops/compound.cpp src/ops/convolution.cpp src/ops/custom.cpp
  src/ops/elementwise.cpp src/ops/factorizations.cpp src/ops/fft.cpp src/ops/functions.cpp
  src/ops/generator.cpp src/ops/indexing.cpp src/ops/layout.cpp src/ops/operation.cpp
  src/ops/products.cpp src/ops/promotion.cpp src/ops/random.cpp src/ops/rearranging.cpp
  src/ops/reductions.cpp
  src/optim/lbfgs.cpp src/optim/optimizer.cpp src/optim/rules.cpp src/optim/schedule.cpp
  src/optim/updater.cpp
  src/run/call_stack.cpp src/run/compile.cpp src/run/machine.cpp src/run/plan.cpp
  src/run/stateful.cpp)
target_link_libraries(poynting_autodiff PRIVATE hwy::hwy OpenMP::OpenMP_CXX
                                                $<BUILD_INTERFACE:Eigen3::Eigen>)
target_compile_definitions(poynting_autodiff PRIVATE EIGEN_DONT_PARALLELIZE)
