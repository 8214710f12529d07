#include <nanobind/stl/string_view.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "core/parallel.hpp"
#include "python/bindings.hpp"
#include "unmix/diagnosis.hpp"
#include "unmix/error.hpp"
#include "unmix/io.hpp"
#include "unmix/report.hpp"

namespace unmix::python {

Progress interruptible(nb::handle callback) {
  using Clock = std::chrono::steady_clock;
  // Waiting for the GIL can take milliseconds, so it is taken only now and then, and only where signals are handled.
  static constexpr std::chrono::milliseconds interval(50);
  const bool listening = callback.is_valid() && !callback.is_none();
  return [=, caller = std::this_thread::get_id(), due = Clock::now() + interval](std::string_view stage,
                                                                                 double fraction) mutable {
    const bool check = std::this_thread::get_id() == caller && Clock::now() > due;
    if (!check && !listening) return;
    if (check) due = Clock::now() + interval;
    const HeldGil gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (listening) surviving_exit([&] { callback(stage, fraction); });
  };
}

namespace {

void bind_error(nb::module_& module) {
  const nb::exception<Error> type(module, "Error", PyExc_ValueError);
  type.attr("__doc__") = "The input or the machine prevented the job. The message names the cause.";
  const auto translate = [](const std::exception_ptr& thrown, void* raised) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      // A message may quote a file's name, which need not be UTF-8.
      const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
      const nb::object message = nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "backslashreplace"));
      PyErr_SetObject(static_cast<PyObject*>(raised), message.ptr());
    }
  };
  nb::register_exception_translator(translate, type.ptr());
}

void bind_choices(nb::module_& module) {
  nb::enum_<Method> methods(module, "Method");
  for (int method = 0; *name_of(static_cast<Method>(method)) != '\0'; ++method) {
    methods.value(name_of(static_cast<Method>(method)), static_cast<Method>(method));
  }
  nb::enum_<Contrast>(module, "Contrast")
      .value("logcosh", Contrast::logcosh)
      .value("negentropy", Contrast::logcosh)
      .value("exp", Contrast::exp)
      .value("kurtosis", Contrast::kurtosis);
  nb::enum_<Prior>(module, "Prior").value("laplace", Prior::laplace).value("gauss", Prior::gauss);
}

}  // namespace
}  // namespace unmix::python

NB_MODULE(_core, module) {
  using namespace unmix::python;
  module.attr("version") = UNMIX_VERSION;
  module.attr("most_channels") = unmix::most_channels;
  nb::module_::import_("os").attr("register_at_fork")(nb::arg("before") = nb::cpp_function(unmix::release_threads));
  // A daemon thread may be in the middle of a job at exit, with its objects alive and its files unfinished.
  nb::set_leak_warnings(false);
  std::atexit(unmix::abandon_outputs);
  bind_error(module);
  bind_choices(module);
  bind_sound(module);
  bind_live(module);
  bind_tables(module);
}
