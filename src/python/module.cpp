#include <exception>

#include "core/wording.hpp"
#include "python/arguments.hpp"
#include "python/bindings.hpp"

namespace dualgraph::python {
namespace {

/// A ProgramError has the status with which the program would have ended.
py::object exception_for(const Error& error) {
  const py::module_ errors = py::module_::import("dualgraph.errors");
  const py::str message = decoded(on_one_line(error.what()));
  if (error.kind() == ErrorKind::out_of_memory) {
    return py::handle(PyExc_MemoryError)(message);
  }
  if (error.kind() != ErrorKind::bad_input) {
    return errors.attr("ProgramError")(message, dynamic_cast<const Stopped*>(&error) ? 3 : 1);
  }
  const bool is_of_type = dynamic_cast<const commands::WrongType*>(&error) != nullptr;
  return errors.attr(is_of_type ? "ArgumentError" : "InputError")(message);
}

void raise_in_python(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object exception = exception_for(error);
    PyErr_SetObject(py::type::handle_of(exception).ptr(), exception.ptr());
  }
}

}  // namespace
}  // namespace dualgraph::python

PYBIND11_MODULE(_engine, module) {
  using namespace dualgraph::python;
  py::register_local_exception_translator(raise_in_python);
  bind_values(module);
  bind_networks(module);
  bind_jobs(module);
}
