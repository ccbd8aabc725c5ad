// From Python's values to a command's arguments.
#pragma once

#include <pybind11/pybind11.h>

#include <string>

#include "commands/arguments.hpp"

namespace dualgraph::python {

namespace py = pybind11;

/// The keys are the names of options and operands, with _ for -. None stands for one not given.
commands::Arguments arguments_from(const commands::Command& command, const py::dict& given);

/// What a user wrote into a file or its name need not be UTF-8.
py::str decoded(const std::string& text);

}  // namespace dualgraph::python
