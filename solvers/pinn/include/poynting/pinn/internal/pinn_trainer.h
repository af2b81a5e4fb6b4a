// Trains a PINN, and judges it.
#pragma once

#include <poynting/pinn/internal/pinn.h>
#include <poynting/pinn/solve.h>
#include <poynting/training/internal/trainer.h>

namespace poynting::solvers {

/// The device whose defaults a run on `device` has: that of the run whose checkpoint it takes up,
/// if the path is not empty.
Device device_of_defaults(Device device, const std::filesystem::path& checkpoint);

class PinnTrainer final : public Trainer {
 public:
  /// Throws a KeyError for a faulty option.
  PinnTrainer(const std::shared_ptr<const Pinn>& own, const training::Options& training,
              Device device, const autodiff::Ranks& ranks);

  /// The memory that the points and a finishing stage take, and that the error estimate may take.
  [[nodiscard]] double collocation_bytes(bool on_gpu) const;
  static double estimate_bytes();
  void diagnose(const Reporter& reporter) const override;
  [[nodiscard]] std::map<std::string, Tensor> unknowns(const Tensors& parameters) const override {
    return pinn->unknowns(parameters);
  }

  const std::shared_ptr<const Pinn> pinn;
  pinn::Verdict verdict;

 private:
  [[nodiscard]] InferenceGraph inference_graph(const TrainingState& of) const override {
    return pinn->inference_graph(of.parameters);
  }
  /// With a tolerance, training stops once that is met, and an open-ended run goes on until it is.
  LoopResult run_loop(const LoopHooks& hooks, const CompileOptions& compilation,
                      const Reporter& reporter) override;
  void judge(const Reporter& reporter) override;
};

}  // namespace poynting::solvers
