// The parts of the module `dualgraph._engine`, whose types are in its stub, _engine.pyi. Arrays
// pass through the buffer protocol, so that one build suits every version of NumPy.
#pragma once

#include <pybind11/pybind11.h>

#include "network/shape.hpp"

namespace dualgraph::python {

namespace py = pybind11;

/// Points, domains, and results in memory.
void bind_values(py::module_& module);
void bind_networks(py::module_& module);
void bind_jobs(py::module_& module);

/// Copies a C-contiguous array of float64.
Array array_from(const py::buffer& buffer);
/// The rows of an array with two axes.
std::vector<std::vector<double>> rows_from(const py::buffer& buffer);

}  // namespace dualgraph::python
