// What the files of the extension `poynting._core` share. It is private: the package's Python files
// give it signatures and defaults, and _core.pyi declares all of it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <poynting/autodiff/ops.h>

#include <functional>

namespace poynting::python {

namespace nb = nanobind;
using Integers = std::vector<std::int64_t>;
using Strings = std::vector<std::string>;
using Path = std::filesystem::path;

// One for each file; module.cpp calls them all.
void bind_conversions(nb::module_& module);
void bind_derivatives(nb::module_& module);
void bind_models(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_results(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_tensors(nb::module_& module);

/// While it lives, other Python threads run, and this one must touch no Python object.
class WithoutGil {
 public:
  explicit WithoutGil(bool releases = true);
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};
/// For a function that needs Python only for its arguments and its result.
inline constexpr nb::call_guard<WithoutGil> without_gil;

/// For a callback from the library.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  PyGILState_STATE state_;
};

/// A message may quote a file, whose bytes need not be UTF-8.
nb::str text_of(std::string_view bytes);
/// "float32" and so on. Throws std::invalid_argument for any other name.
DType dtype_named(const std::string& name);

}  // namespace poynting::python
