// The pictures of a run.
#pragma once

#include "evaluation/reference.h"
#include "training/history.h"

namespace poynting::solvers {

/// Each field at three times, while the pulses cross the domain.
void draw_fields(const std::filesystem::path& file, Model& model, const te::Problem& problem);

/// The model minus the reference, for each field at three times.
void draw_error(const std::filesystem::path& file, Model& model, const te::Problem& problem,
                const Reference& reference);

void draw_loss(const std::filesystem::path& file, const LossHistory& history,
               const std::vector<std::string>& term_names);

}  // namespace poynting::solvers
