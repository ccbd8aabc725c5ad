// Results and networks as nested tuples, so that they can be copied and sent to other processes.
#pragma once

#include <pybind11/pybind11.h>

#include "results/schema.hpp"

namespace dualgraph::python {

namespace py = pybind11;

py::tuple pickled(const Schema& schema);
Datasets unpickled(const py::tuple& state);

py::tuple pickled_problem(const Problem& problem);
Problem unpickled_problem(const py::tuple& state);

}  // namespace dualgraph::python
