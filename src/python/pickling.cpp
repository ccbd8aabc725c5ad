#include "python/pickling.hpp"

#include <pybind11/stl.h>

#include "core/overloaded.hpp"
#include "results/sink.hpp"
#include "results/stored_problem.hpp"

namespace dualgraph::python {
namespace {

/// A text is a pair of its bytes and whether it is a remark.
py::object pickled_attribute(const Schema::Attribute& attribute) {
  const Overloaded to_python{[](const Schema::Text& text) -> py::object {
                               return py::make_tuple(py::bytes(text.text), text.is_remark);
                             },
                             [](const auto& numbers) -> py::object { return py::cast(numbers); }};
  return std::visit(to_python, attribute);
}

Schema::Attribute attribute_from(py::handle value) {
  if (py::isinstance<py::tuple>(value)) {
    const auto [text, is_remark] = value.cast<std::pair<std::string, bool>>();
    return Schema::Text{text, is_remark};
  }
  if (py::isinstance<py::list>(value)) {
    return value.cast<Shape>();
  }
  return py::isinstance<py::float_>(value) ? Schema::Attribute(value.cast<double>())
                                           : Schema::Attribute(value.cast<std::size_t>());
}

Schema schema_from(const py::tuple& state) {
  Schema schema;
  for (const auto& [name, value] : state[0].cast<py::dict>()) {
    schema.attributes[name.cast<std::string>()] = attribute_from(value);
  }
  for (const auto& [name, member] : state[1].cast<py::dict>()) {
    schema.members[name.cast<std::string>()] = schema_from(member.cast<py::tuple>());
  }
  if (state.size() > 2) {
    const auto values = state[4].cast<std::string_view>();
    const auto bytes = std::as_bytes(std::span(values));
    schema.table = {static_cast<NumberType>(state[2].cast<int>()), state[3].cast<Shape>(),
                    std::vector(bytes.begin(), bytes.end()), state[5].cast<bool>()};
  }
  return schema;
}

}  // namespace

py::tuple pickled(const Schema& schema) {
  const py::dict attributes;
  const py::dict members;
  for (const auto& [name, value] : schema.attributes) {
    attributes[name.c_str()] = pickled_attribute(value);
  }
  for (const auto& [name, member] : schema.members) {
    members[name.c_str()] = pickled(member);
  }
  if (!schema.table) {
    return py::make_tuple(attributes, members);
  }
  const auto& [type, shape, bytes, is_compressed] = *schema.table;
  const py::bytes values(reinterpret_cast<const char*>(bytes.value().data()), bytes->size());
  return py::make_tuple(attributes, members, static_cast<int>(type), shape, values, is_compressed);
}

Datasets unpickled(const py::tuple& state) {
  const std::unique_ptr<Sink> sink = make_memory_sink(solo_team());
  sink->create(schema_from(state));
  return sink->commit();
}

py::tuple pickled_problem(const Problem& problem) {
  Schema root;
  store_network(root["network"], problem.network);
  store_domain(root["domain"], problem.domain);
  return pickled(root);
}

Problem unpickled_problem(const py::tuple& state) {
  const Datasets root = unpickled(state);
  Problem problem{load_network(root["network"])};
  problem.domain = load_domain(root["domain"], problem.network.inputs());
  return problem;
}

}  // namespace dualgraph::python
