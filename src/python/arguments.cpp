#include "python/arguments.hpp"

#include <fmt/format.h>
#include <pybind11/stl.h>

#include <algorithm>

#include "dualgraph/files.hpp"

namespace dualgraph::python {
namespace {

using Value = decltype(commands::Argument::value);

/// Nothing unless it is an int that fits.
template <class Integer>
std::optional<Integer> integer_from(py::handle value) {
  using Range = std::numeric_limits<Integer>;
  const bool fits = py::isinstance<py::int_>(value) && !py::isinstance<py::bool_>(value) &&
                    value >= py::int_(Range::min()) && value <= py::int_(Range::max());
  return fits ? std::optional(value.cast<Integer>()) : std::nullopt;
}

/// A list holds ints, or else results: in memory, or by their files.
Value list_from(const py::list& items) {
  std::vector<std::int64_t> integers;
  std::vector<ResultSource> results;
  for (const py::handle item : items) {
    if (const auto integer = integer_from<std::int64_t>(item)) {
      integers.push_back(*integer);
    } else if (py::isinstance<py::bytes>(item)) {
      results.push_back(result_file(item.cast<std::string>()));
    } else if (py::isinstance<Datasets>(item)) {
      results.emplace_back(fmt::format("result {}", results.size()),
                           [datasets = item.cast<Datasets>()] { return datasets; });
    }
  }
  if (integers.size() == items.size()) {
    return integers;
  }
  return results.size() == items.size() ? Value(results) : Value();
}

template <class... Bound>
Value bound_value_from(py::handle object) {
  Value value;
  ((py::isinstance<Bound>(object) ? void(value = object.cast<Bound>()) : void()), ...);
  return value;
}

Value value_from(py::handle object) {
  if (py::isinstance<py::bool_>(object)) {
    return object.cast<bool>();
  }
  if (const auto count = integer_from<std::uint64_t>(object)) {
    return *count;
  }
  if (integer_from<std::int64_t>(object) || py::isinstance<py::float_>(object)) {
    return object.cast<double>();
  }
  if (py::isinstance<py::str>(object) || py::isinstance<py::bytes>(object)) {
    // A file's name would silently end at a null character.
    const auto text = py::module_::import("os").attr("fsencode")(object).cast<std::string>();
    return text.find('\0') == std::string::npos ? Value(text) : Value();
  }
  return py::isinstance<py::list>(object)
             ? list_from(object.cast<py::list>())
             : bound_value_from<Domain, Problem, Points, Datasets>(object);
}

}  // namespace

commands::Arguments arguments_from(const commands::Command& command, const py::dict& given) {
  const py::object short_repr = py::module_::import("reprlib").attr("repr");
  commands::Arguments arguments(command);
  for (const auto& [key, object] : given) {
    if (!object.is_none()) {
      auto name = key.cast<std::string>();
      std::ranges::replace(name, '_', '-');
      arguments.set(name, {value_from(object), short_repr(object).cast<std::string>()});
    }
  }
  return arguments;
}

py::str decoded(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

}  // namespace dualgraph::python
