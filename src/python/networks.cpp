#include <pybind11/stl.h>

#include <algorithm>

#include "commands/options/problem_options.hpp"
#include "core/about.hpp"
#include "io/onnx/onnx_network.hpp"
#include "network/builder.hpp"
#include "network/simplify.hpp"
#include "python/bindings.hpp"
#include "python/pickling.hpp"
#include "python/waiting.hpp"

namespace dualgraph::python {
namespace {

using commands::Invocation;

/// What a scaler does to each input.
struct Scaling {
  std::string name;
  std::string operation;
  Array operand;
};

Tensor scaled(NetworkBuilder& builder, const Tensor& x, const Scaling& step) {
  builder.begin_layer(step.name);
  if (step.operation == "clip") {
    return builder.clip(x, step.operand.values.at(0), step.operand.values.at(1));
  }
  if (step.operation == "add") {
    return builder.add(x, step.operand);
  }
  return step.operation == "multiply" ? builder.multiply(x, step.operand)
                                      : builder.divide(x, step.operand);
}

/// The steps stay apart from the first layer, since folding them in would round its weights.
Network after_scalings(const Network& network, std::span<const Scaling> steps) {
  NetworkBuilder builder(network.input_shape());
  Tensor x = builder.input();
  for (const Scaling& step : steps) {
    x = about(step.name, [&] { return scaled(builder, x, step); });
  }
  Network whole = std::move(builder).finish(x);
  append_network(whole, network);
  return whole;
}

Problem from_arrays(const py::dict& given, const py::object& listener,
                    const std::vector<std::pair<py::buffer, py::buffer>>& layers,
                    const std::vector<std::tuple<std::string, std::string, py::buffer>>& scalings) {
  std::vector<AffineMap> maps(layers.size());
  std::ranges::transform(layers, maps.begin(), [](const auto& layer) {
    return AffineMap{rows_from(layer.first), array_from(layer.second).values};
  });
  std::vector<Scaling> steps(scalings.size());
  std::ranges::transform(scalings, steps.begin(), [](const auto& step) {
    return Scaling{std::get<0>(step), std::get<1>(step), array_from(std::get<2>(step))};
  });
  return result_of({}, given, listener, [maps = std::move(maps), steps](const Invocation& run) {
    Network network = Network::from_arrays(maps, commands::leaky_slope(run.arguments).value_or(0));
    network.set_dropped_ending(run.arguments.text("dropped-ending").value_or(""));
    return Problem{after_scalings(network, steps)};
  });
}

Problem from_onnx(const py::dict& given, const py::object& listener, std::string model) {
  return result_of({}, given, listener, [model = std::move(model)](const Invocation& run) mutable {
    LoadedNetwork loaded =
        read_to_tensor({{}, run.arguments.text("tensor")}, [&](const ReadingOptions& options) {
          return parse_onnx_network(std::move(model), options);
        });
    std::ranges::for_each(loaded.notices, run.context.on_note);
    return Problem{std::move(loaded.network)};
  });
}

Problem read_network(const py::dict& given, const py::object& listener) {
  return result_of({}, given, listener, [](const Invocation& run) {
    return run.arguments.has("graph") ? run.graph().problem() : commands::load_problem(run);
  });
}

}  // namespace

void bind_networks(py::module_& module) {
  const auto of_network = [](auto figure) {
    return [figure](const Problem& problem) { return std::invoke(figure, problem.network); };
  };
  py::class_<Problem>(module, "Problem")
      .def(py::pickle(&pickled_problem, &unpickled_problem))
      .def_property_readonly("input_shape", of_network(&Network::input_shape))
      .def_property_readonly("outputs", of_network(&Network::outputs))
      .def_property_readonly("neurons", of_network(&Network::neurons))
      .def_property_readonly("bits", of_network(&Network::bits));
  module.def("from_arrays", &from_arrays);
  module.def("from_onnx", &from_onnx);
  module.def("read_network", &read_network);
}

}  // namespace dualgraph::python
