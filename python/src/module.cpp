// The extension's entry, its exceptions, and its dealings with the interpreter's lock.
#include <omp.h>
#include <poynting/solvers/train.h>
#include <unistd.h>

#include "bindings.h"

namespace poynting::python {
namespace {

/// Before 3.14, an interpreter that is shutting down unwinds a daemon thread that asks for the GIL.
/// That would abort the process, so the thread waits for the exit instead.
template <class Take>
void take_gil(Take take) {
  try {
    take();
  } catch (...) {
    while (true) pause();
  }
}

template <class Error>
void translate(nb::handle type) {
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetObject(static_cast<PyObject*>(python_type), text_of(error.what()).ptr());
        }
      },
      type.ptr());
}

/// The engine steers itself by exceptions of its own, as in tracing a recursion, and they may have
/// to cross the user's Python on their way. Each rides on a ValueError, and `calling` throws it on.
constexpr const char* engine_exception = "_engine_exception";

void translate_keeping_type(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::invalid_argument& error) {
    const nb::object raised = nb::handle(PyExc_ValueError)(text_of(error.what()));
    if (typeid(error) != typeid(std::invalid_argument)) {
      raised.attr(engine_exception) =
          nb::capsule(new std::exception_ptr(thrown),
                      [](void* held) noexcept { delete static_cast<std::exception_ptr*>(held); });
    }
    PyErr_SetObject(PyExc_ValueError, raised.ptr());
  }
}

nb::handle add_exception(nb::module_& module, const std::string& name, const char* description,
                         PyObject* base) {
  const nb::handle type =
      PyErr_NewExceptionWithDoc(("poynting." + name).c_str(), description, base, nullptr);
  module.attr(name.c_str()) = type;
  return type;
}

void bind_process(nb::module_& module) {
  nb::register_exception_translator(translate_keeping_type);  // The latest is tried first.
  translate<InputError>(
      add_exception(module, "InputError",
                    "A problem, an option or a config is wrong; the message says where and why.",
                    PyExc_ValueError));
  const nb::handle run_error = add_exception(
      module, "RunError", "The input was sound, but a run diverged, or a GPU or a disk failed.",
      PyExc_RuntimeError);
  translate<RunError>(run_error);
  translate<DeviceError>(run_error);
  module.def("version", &version);
  module.def("gpu_count", &gpu_count, without_gil);
  module.def("end_idle_threads", [] { omp_pause_resource_all(omp_pause_soft); });
}

}  // namespace

WithoutGil::WithoutGil(bool releases) : state_(releases ? PyEval_SaveThread() : nullptr) {}

WithoutGil::~WithoutGil() {
  if (state_ != nullptr) take_gil([&] { PyEval_RestoreThread(state_); });
}

WithGil::WithGil() {
  take_gil([&] {
    // Late in a shutdown, this thread's state is gone and none can be made.
    while (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) pause();
    state_ = PyGILState_Ensure();
  });
}

WithGil::~WithGil() { PyGILState_Release(state_); }

TensorFunction calling(nb::handle function) {
  return [function](const Tensors& arguments) {
    const WithGil gil;
    try {
      return nb::cast<Tensors>(function(arguments));
    } catch (const nb::python_error& error) {
      rethrow_if_of_engine(error);
      throw;
    }
  };
}

void rethrow_if_of_engine(const nb::python_error& error) {
  if (!nb::hasattr(error.value(), engine_exception)) return;
  const auto held = nb::cast<nb::capsule>(error.value().attr(engine_exception));
  std::rethrow_exception(*static_cast<std::exception_ptr*>(held.data()));
}

std::shared_ptr<PyObject> owning(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* owned) {
            const WithGil gil;
            Py_DECREF(owned);
          }};
}

nb::str text_of(std::string_view bytes) {
  PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

}  // namespace poynting::python

NB_MODULE(_core, module) {
  using namespace poynting::python;
  // Tensors that a user's globals still hold at exit are no leak.
  nb::set_leak_warnings(false);
  bind_process(module);
  bind_tensors(module);
  bind_operations(module);
  bind_variables(module);
  bind_derivatives(module);
  bind_graphs(module);
  bind_layers(module);
  bind_optimizers(module);
  bind_runs(module);
  bind_results(module);
  bind_models(module);
  bind_problems(module);
  bind_trainers(module);
  bind_simulations(module);
  bind_cad(module);
  bind_conversions(module);
  bind_programs(module);
}
