// What can be said of rows of labels without a model.
#pragma once

#include <poynting/data/internal/responses.h>

namespace poynting::solvers {

/// One channel of rows of labels, as [rows, points]: in dB if they are complex curves.
Tensor shown_channel(const Tensor& rows, const data::LabelLayout& layout, std::int64_t channel);

/// Rows of labels, scaled down wherever they would give out more power than they take in.
Tensor made_passive(const Tensor& rows, const data::LabelLayout& layout);

/// The same to about 1e-6, in elementwise operations on ranges of columns, which any runtime has.
/// Throws std::invalid_argument beyond 8 ports.
Tensor made_passive_by_columns(const Tensor& rows, const data::LabelLayout& layout);

}  // namespace poynting::solvers
