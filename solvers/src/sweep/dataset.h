// Gathers a sweep's simulations into what a surrogate learns from.
#pragma once

#include <array>

#include "sweep/plan.h"

namespace poynting::solvers::sweeps {

/// The choices of the key `dataset`. With auto it is the first of the others that the runs have.
inline constexpr std::array<std::string_view, 8> label_kinds{
    "auto", "none", "sparameters", "flux", "traces", "far_field", "spectra", "snapshots"};

/// Gives the surrogate's config. Throws InputError with the reason if the runs make no dataset.
fs::path write_dataset(const fs::path& folder, const Plan& plan,
                       const std::vector<std::int64_t>& finished);

}  // namespace poynting::solvers::sweeps
