// What the files of the extension `poynting._core` share. It is private: the package's Python files
// give it signatures and defaults, and _core.pyi declares all of it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/ops.h>
#include <poynting/autodiff/variable.h>

namespace poynting::python {

namespace nb = nanobind;
using Integers = std::vector<std::int64_t>;
using Strings = std::vector<std::string>;
using Path = std::filesystem::path;

// One for each file; module.cpp calls them all.
void bind_cad(nb::module_& module);
void bind_conversions(nb::module_& module);
void bind_derivatives(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_layers(nb::module_& module);
void bind_models(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_optimizers(nb::module_& module);
void bind_problems(nb::module_& module);
void bind_programs(nb::module_& module);
void bind_results(nb::module_& module);
void bind_runs(nb::module_& module);
void bind_simulations(nb::module_& module);
void bind_tensors(nb::module_& module);
void bind_trainers(nb::module_& module);
void bind_variables(nb::module_& module);

/// To take the GIL back from a busy thread costs milliseconds, so work on fewer elements keeps it.
inline constexpr std::int64_t min_long_size = 1 << 15;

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

/// A Python function from a list of tensors to another, for any thread to call. The caller keeps
/// `function` alive.
TensorFunction calling(nb::handle function);
/// Throws the engine's own exception, if `error` has carried one across the user's Python.
void rethrow_if_of_engine(const nb::python_error& error);
/// A reference that any thread may copy and destroy without the GIL.
std::shared_ptr<PyObject> owning(nb::handle object);

/// Python gives variables as a dict by name.
NamedVariables variables_in(const nb::dict& by_name);
nb::dict dict_of(const NamedVariables& variables);

/// A message may quote a file, whose bytes need not be UTF-8.
nb::str text_of(std::string_view bytes);
/// "float32" and so on. Throws std::invalid_argument for any other name.
DType dtype_named(const std::string& name);

}  // namespace poynting::python
