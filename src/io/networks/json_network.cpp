#include "io/networks/json_network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/text.hpp"
#include "io/containers/input_file.hpp"
#include "io/containers/refuse.hpp"
#include "io/networks/named_arrays.hpp"
#include "network/builder.hpp"
#include "network/simplify.hpp"

namespace dualgraph {
namespace {

Array json_array(const Json& layer, const std::string& key) {
  const Json& value = layer.at(key);
  return about(key, [&] { return value.array(); });
}

constexpr double json_no_bound = std::numeric_limits<double>::infinity();

/// One number for all of x, or a list with one for each value. A null is no bound.
Array json_bound(const Json& layer, const std::string& key, const Tensor& x, double none) {
  const Json* given = layer.find(key);
  if (given == nullptr) {
    return {x.shape, std::vector(size_of(x.shape), none)};
  }
  if (!given->is<Json::List>()) {
    return {x.shape, std::vector(size_of(x.shape), about(key, [&] { return given->number(); }))};
  }
  Array bound{x.shape, std::vector(given->list().size(), none)};
  if (bound.values.size() != size_of(x.shape)) {
    refuse("has {} values of '{}' for {} units", bound.values.size(), key, size_of(x.shape));
  }
  std::ranges::transform(given->list(), bound.values.begin(), [&](const Json& one) {
    return one.is<std::monostate>() ? none : about(key, [&] { return one.number(); });
  });
  return bound;
}

Tensor json_clip(NetworkBuilder& builder, const Json& layer) {
  if (layer.find("min") == nullptr && layer.find("max") == nullptr) {
    refuse("has a clip with neither 'min' nor 'max'");
  }
  const Array lower = json_bound(layer, "min", builder.input(), -json_no_bound);
  const Array upper = json_bound(layer, "max", builder.input(), json_no_bound);
  if (!std::ranges::equal(lower.values, upper.values, std::less_equal{})) {
    refuse("has a 'min' above its 'max'");
  }
  return builder.clip(builder.input(), lower, upper);
}

Tensor json_maxout(NetworkBuilder& builder, const Json& layer) {
  const Json& given = layer.at("pieces");
  const std::size_t pieces = about("pieces", [&] { return given.count(); });
  const std::size_t values = size_of(builder.input().shape);
  if (pieces == 0 || values % pieces != 0) {
    refuse("has {} values, which do not make groups of {} pieces", values, pieces);
  }
  std::vector<Shape> windows(values / pieces);
  for (std::size_t unit = 0; unit < windows.size(); ++unit) {
    windows[unit] = positions(pieces, unit * pieces);
  }
  return builder.extremum_in(builder.input(), windows, Extremum::Kind::max);
}

template <Extremum::Kind kind>
Tensor json_extremum(NetworkBuilder& builder, const Json& layer) {
  std::vector<Shape> windows{positions(size_of(builder.input().shape))};
  if (const Json* given = layer.find("windows")) {
    about("windows", [&] {
      windows.resize(given->list().size());
      std::ranges::transform(given->list(), windows.begin(), &Json::counts);
    });
  }
  return builder.extremum_in(builder.input(), windows, kind);
}

Tensor json_leaky_relu(NetworkBuilder& builder, const Json& layer) {
  return builder.rectify(builder.input(), {{}, {layer.at("slope").number()}});
}

template <int slope>
Tensor json_rectifier(NetworkBuilder& builder, const Json& /*layer*/) {
  return builder.rectify(builder.input(), {{}, {slope}});
}

template <int lower, int upper>
Tensor json_fixed_clip(NetworkBuilder& builder, const Json& /*layer*/) {
  return builder.clip(builder.input(), lower, upper);
}

Tensor json_hard_sigmoid(NetworkBuilder& builder, const Json& /*layer*/) {
  return builder.hard_sigmoid(builder.input(), 3);
}

Tensor json_linear(NetworkBuilder& builder, const Json& /*layer*/) {
  return builder.input();
}

struct JsonActivation {
  std::string_view name;
  std::string_view stem;  ///< of the name that its layer has by default
  std::string_view keys;  ///< that only it takes, with spaces between them
  Tensor (*apply)(NetworkBuilder&, const Json&);
};

constexpr auto json_activations = std::to_array<JsonActivation>({
    {"relu", "relu", "", json_rectifier<0>},
    {"leaky_relu", "relu", "slope", json_leaky_relu},
    {"linear", "", "", json_linear},
    {"abs", "abs", "", json_rectifier<-1>},
    {"clip", "clip", "min max", json_clip},
    {"relu6", "clip", "", json_fixed_clip<0, 6>},
    {"hardtanh", "clip", "", json_fixed_clip<-1, 1>},
    {"hard_tanh", "clip", "", json_fixed_clip<-1, 1>},
    {"hard_sigmoid", "clip", "", json_hard_sigmoid},
    {"maxout", "max", "pieces", json_maxout},
    {"max", "max", "windows", json_extremum<Extremum::Kind::max>},
    {"min", "min", "windows", json_extremum<Extremum::Kind::min>},
});

const JsonActivation& json_activation(const Json& layer, bool is_last) {
  constexpr std::string_view choices =
      "relu, leaky_relu, linear, abs, clip, relu6, hardtanh, hard_sigmoid, maxout, max or min";
  const Json* given = layer.find("activation");
  // A null is ambiguous: to Keras it means no activation, and here a missing key means ReLU.
  if (!given && !is_last &&
      std::ranges::count(layer.members(), "activation", &Json::Member::key) > 0) {
    refuse("has the activation null; use {}", choices);
  }
  const std::string usual = is_last ? "linear" : "relu";
  const std::string name = given != nullptr ? lower_case(trim(given->text())) : usual;
  const auto* found = std::ranges::find(json_activations, name, &JsonActivation::name);
  if (found == json_activations.end()) {
    refuse("has the activation '{}'; use {}", name, choices);
  }
  for (const std::string_view key : {"slope", "min", "max", "pieces", "windows"}) {
    if (layer.find(key) != nullptr && !is_listed(found->keys, key)) {
      refuse("has the key '{}', which the activation {} does not take", key, name);
    }
  }
  return *found;
}

void add_json_weights(std::optional<Network>& network, const Json& layer, std::string name) {
  DenseMap weights = as_weights("weights", json_array(layer, "weights"));
  std::vector<double> bias = layer.find("bias") != nullptr
                                 ? as_bias("bias", json_array(layer, "bias"), weights)
                                 : std::vector(weights.rows, 0.0);
  if (!network) {
    network.emplace(Shape{weights.columns});
  }
  network->add_dense(std::move(name), std::move(weights), std::move(bias));
}

void add_json_layer(std::optional<Network>& network, const Json& layer, std::size_t number,
                    bool is_last) {
  layer.allow_only({"weights", "bias", "activation", "slope", "min", "max", "pieces", "windows",
                    "name", "comment"});
  const Json* name = layer.find("name");
  const auto name_or = [&](std::string_view stem) {
    return name != nullptr ? name->text() : fmt::format("{}{}", stem, number);
  };
  // An activation may stand alone, as a pooling after a ReLU does.
  if (!network || !layer.find("activation") || layer.find("weights") || layer.find("bias")) {
    add_json_weights(network, layer, name_or("dense"));
  }
  const JsonActivation& activation = json_activation(layer, is_last);
  NetworkBuilder builder({network->outputs()});
  builder.begin_layer(name_or(activation.stem));
  const Tensor output = activation.apply(builder, layer);
  append_network(*network, std::move(builder).finish(output));
}

Domain json_box(const Json& box, std::size_t inputs) {
  Domain domain;
  for (const Json& interval : box.list()) {
    const Json::List& ends = interval.list();
    if (ends.size() != 2) {
      refuse("needs [LO, HI] for each input");
    }
    domain.lower.push_back(ends[0].is<std::monostate>() ? -json_no_bound : ends[0].number());
    domain.upper.push_back(ends[1].is<std::monostate>() ? json_no_bound : ends[1].number());
  }
  check_domain(domain, inputs);
  return domain;
}

}  // namespace

LoadedNetwork network_from_json(const Json& json) {
  json.allow_only({"layers", "box", "name", "comment"});
  const Json::List& layers = json.at("layers").list();
  std::optional<Network> network;
  for (std::size_t number = 1; number <= layers.size(); ++number) {
    about(fmt::format("layer {}", number),
          [&] { add_json_layer(network, layers[number - 1], number, number == layers.size()); });
  }
  if (!network) {
    refuse("has no layers");
  }
  LoadedNetwork loaded{std::move(*network), {}, {}};
  if (const Json* box = json.find("box")) {
    loaded.domain = about("box", [&] { return json_box(*box, loaded.network.inputs()); });
  }
  return loaded;
}

}  // namespace dualgraph
