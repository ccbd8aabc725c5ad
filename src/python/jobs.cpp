#include <pybind11/stl.h>

#include <nlohmann/json.hpp>

#include "commands/options/data_arguments.hpp"
#include "commands/options/detail_options.hpp"
#include "python/bindings.hpp"
#include "python/waiting.hpp"

namespace dualgraph::python {
namespace {

using commands::Invocation;

/// Unlike the text of JSON, this keeps an infinity.
py::object fields_to_python(const nlohmann::ordered_json& value) {
  if (value.is_object()) {
    py::dict members;
    for (const auto& member : value.items()) {
      members[decoded(member.key())] = fields_to_python(member.value());
    }
    return members;
  }
  if (value.is_array()) {
    py::list items;
    for (const auto& item : value) {
      items.append(fields_to_python(item));
    }
    return items;
  }
  if (value.is_string()) {
    return decoded(value.get<std::string>());
  }
  if (value.is_number()) {
    return value.is_number_float() ? py::cast(value.get<double>())
                                   : py::cast(value.get<std::uint64_t>());
  }
  return value.is_boolean() ? py::cast(value.get<bool>()) : py::none();
}

py::tuple run_command(const py::dict& given, const py::object& listener, const std::string& name) {
  const commands::Command command = commands::find_command(name).value();
  const commands::Report report = result_of(command, given, listener, command.run);
  return py::make_tuple(fields_to_python(report.fields()), decoded(report.text()),
                        report.datasets.has("/") ? py::cast(report.datasets) : py::none(),
                        report.is_output_a_result);
}

Datasets details_of_graph(const py::dict& given, const py::object& listener) {
  return result_of({}, given, listener, [](const Invocation& run) {
    const commands::Arguments& asked = run.arguments;
    return find_details(run.graph(),
                        {asked.flag("affine-maps"), asked.flag("vertices"), asked.flag("measures"),
                         commands::metric_choice(asked)},
                        run.context);
  });
}

std::vector<std::uint64_t> locate_in_graph(const py::dict& given, const py::object& listener) {
  return result_of({}, given, listener, [](const Invocation& run) {
    const Graph graph = run.graph();
    return locate(graph, commands::load_unlabelled(run, "points", graph.problem().network),
                  run.context);
  });
}

/// The coordinates in the listed inputs, row by row, and the labels.
using FlatPoints = std::pair<std::vector<double>, Points::Labels>;

FlatPoints read_points_for_graph(const py::dict& given, const py::object& listener) {
  return result_of({}, given, listener, [](const Invocation& run) {
    const Points points = commands::load_data(run, "data", run.graph().problem().network);
    const std::vector<std::int64_t> inputs = run.arguments.integers("inputs");
    FlatPoints flat{{}, points.labels()};
    for (std::size_t row = 0; row < points.size(); ++row) {
      const std::vector<double> point = points.point(row);
      for (const std::int64_t input : inputs) {
        flat.first.push_back(point.at(input));
      }
    }
    return flat;
  });
}

void save_result(const py::dict& given, const py::object& listener) {
  wait_for({}, given, listener, [](const Invocation& run) {
    save(run.result("result"), run.arguments.required("path"), run.context);
  });
}

}  // namespace

void bind_jobs(py::module_& module) {
  module.def("run_command", &run_command);
  module.def("find_details", &details_of_graph);
  module.def("locate", &locate_in_graph);
  module.def("read_points", &read_points_for_graph);
  module.def("save", &save_result);
}

}  // namespace dualgraph::python
