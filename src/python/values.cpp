#include <pybind11/stl.h>

#include <array>

#include "core/about.hpp"
#include "core/overloaded.hpp"
#include "python/arguments.hpp"
#include "python/bindings.hpp"
#include "python/pickling.hpp"
#include "results/sink.hpp"

namespace dualgraph::python {
namespace {

Points make_points(const std::string& name, const py::buffer& buffer, Points::Labels labels) {
  Array array = array_from(buffer);
  const std::size_t inputs = array.shape.at(1);
  const Points points =
      about(name, [&] { return Points(std::move(array.values), inputs, std::move(labels)); });
  // Only this constructor takes the name that stands for the points in messages.
  return {[points](std::int64_t row, std::span<double> point) { points.copy_point(row, point); },
          inputs,
          {points.rows().begin(), points.rows().end()},
          points.labels(),
          {name}};
}

Domain make_box(const py::buffer& lower, const py::buffer& upper) {
  return {array_from(lower).values, array_from(upper).values, {}};
}

Domain make_half_spaces(const py::buffer& normals, const py::buffer& offsets) {
  const Array bounds = array_from(offsets);
  Domain domain;
  for (std::vector<double>& normal : rows_from(normals)) {
    domain.half_spaces.push_back({std::move(normal), bounds.values.at(domain.half_spaces.size())});
  }
  return domain;
}

const Schema& schema_of(const Datasets& datasets) {
  const Schema* schema = schema_in_memory(datasets);
  assert(schema != nullptr);
  return *schema;
}

py::dict attributes_of(const Datasets& datasets) {
  const Overloaded to_python{
      [](const Schema::Text& text) -> py::object { return decoded(text.text); },
      [](const auto& numbers) -> py::object { return py::cast(numbers); }};
  py::dict attributes;
  for (const auto& [name, value] : schema_of(datasets).attributes) {
    attributes[decoded(name)] = std::visit(to_python, value);
  }
  return attributes;
}

/// NumPy's name of a dataset's type, or nothing for a group.
std::optional<std::string> type_of(const Datasets& datasets) {
  constexpr std::array names{"uint8", "int32", "uint32", "int64", "uint64", "float64"};
  const auto& table = schema_of(datasets).table;
  return table ? std::optional(names.at(static_cast<std::size_t>(table->type))) : std::nullopt;
}

/// A group has no bytes.
py::buffer_info bytes_of_dataset(const Datasets& datasets) {
  static constexpr std::uint8_t none = 0;
  const auto& table = schema_of(datasets).table;
  if (!table || !table->bytes || table->bytes->empty()) {
    return {&none, 0};
  }
  return {reinterpret_cast<const std::uint8_t*>(table->bytes->data()), std::ssize(*table->bytes)};
}

}  // namespace

Array array_from(const py::buffer& buffer) {
  const py::buffer_info view = buffer.request();
  if (view.format != "d" || PyBuffer_IsContiguous(view.view(), 'C') == 0) {
    throw py::type_error("expected a C-contiguous array of float64");
  }
  const auto* values = static_cast<const double*>(view.ptr);
  return {{view.shape.begin(), view.shape.end()}, {values, values + view.size}};
}

std::vector<std::vector<double>> rows_from(const py::buffer& buffer) {
  const Array array = array_from(buffer);
  const auto columns = static_cast<std::ptrdiff_t>(array.shape.at(1));
  std::vector<std::vector<double>> rows(array.shape[0]);
  for (auto next = array.values.begin(); std::vector<double> & row : rows) {
    row.assign(next, next + columns);
    next += columns;
  }
  return rows;
}

void bind_values(py::module_& module) {
  py::class_<Points>(module, "Points").def(py::init(&make_points));
  py::class_<Domain>(module, "Domain")
      .def_static("box", &make_box)
      .def_static("half_spaces", &make_half_spaces);
  py::class_<Datasets>(module, "Datasets", py::buffer_protocol())
      .def(py::pickle([](const Datasets& datasets) { return pickled(schema_of(datasets)); },
                      &unpickled))
      .def("__contains__", &Datasets::has)
      .def("__getitem__", &Datasets::operator[])
      .def("dataset_paths", &Datasets::dataset_paths)
      .def("attributes", &attributes_of)
      .def_property_readonly("shape", [](const Datasets& datasets) { return datasets.shape(); })
      .def_property_readonly("dtype", &type_of)
      .def_buffer(&bytes_of_dataset);
}

}  // namespace dualgraph::python
