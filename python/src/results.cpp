// Reads what a run has written, so that the package needs no reader of its own.
#include <poynting/data/internal/hdf5.h>
#include <poynting/data/internal/touchstone.h>

#include "bindings.h"

namespace poynting::python {
namespace {

/// The datasets and the attributes, by name.
nb::dict read_hdf5(const Path& file) {
  const data::Hdf5Contents contents = [&] {
    const WithoutGil others_run;
    return data::read_hdf5(file);
  }();
  nb::dict all;
  const auto add = [&](const auto& entries) {
    for (const auto& [name, entry] : entries)
      all[name.c_str()] = std::visit([](const auto& value) { return nb::cast(value); }, entry);
  };
  add(contents.attributes);
  add(contents.datasets);
  return all;
}

/// The frequencies, the impedances and the S-parameters.
Tensors read_touchstone(const Path& file) {
  const data::Network network = data::read_touchstone(file);
  const std::int64_t count = std::ssize(network.frequencies);
  const std::int64_t ports = std::ssize(network.impedances);
  return {Tensor(network.frequencies, {count}), Tensor(network.impedances, {ports}),
          Tensor(network.s, {count, ports, ports})};
}

}  // namespace

void bind_results(nb::module_& module) {
  module.def("read_hdf5", &read_hdf5);
  module.def("read_touchstone", &read_touchstone, without_gil);
}

}  // namespace poynting::python
