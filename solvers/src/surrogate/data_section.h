#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/data/internal/responses.h>

namespace poynting::solvers {

/// Reads the files that the `data` section names. `parameters` are the default of its key.
data::Responses read_data(const data::Setting& section,
                          const std::vector<std::string>& parameters = {});

}  // namespace poynting::solvers
