#include "surrogate/data_section.h"

#include <cmath>

#include "fdtd/setup/monitor_settings.h"

namespace poynting::solvers {

using data::Setting;

data::Responses read_data(const Setting& section, const std::vector<std::string>& parameters) {
  if (!section.given())
    section.fail(
        "is missing; it names the files, as in data: {inputs: designs.npy, labels: curves.npy}");
  section.allow_keys({"inputs", "labels", "coordinates", "kind", "parameters", "frequencies",
                      "frequency_unit", "unit", "held_out"});
  data::ResponseFiles files;
  if (section["inputs"].given()) files.inputs = section["inputs"].path();
  files.labels = section["labels"].path();
  if (section["coordinates"].given()) files.coordinates = section["coordinates"].path();
  files.are_fields = section["kind"].given() && section["kind"].choice({"curve", "field"}) == 1;
  for (const Setting& item : section["parameters"].items(256)) {
    const std::string name = item.text();
    if (name.find_first_of(" \t\r\n\v\f") != std::string::npos)
      item.fail("has a blank; write _ in its place");
    if (std::ranges::count(files.parameters, name) > 0) item.fail("is listed twice");
    files.parameters.push_back(name);
  }
  if (files.parameters.empty()) files.parameters = parameters;
  if (section["frequencies"].given())
    files.frequencies = fdtd::read_frequencies(section["frequencies"]);
  if (const Setting unit = section["frequency_unit"]; unit.given())
    files.frequency_unit = std::pow(1e3, unit.choice({"Hz", "kHz", "MHz", "GHz", "THz"}));
  if (const Setting unit = section["unit"]; unit.given())
    files.are_in_decibels = unit.choice({"dB", "linear"}) == 0;
  return data::read_responses(files);
}

}  // namespace poynting::solvers
