// A network is a list of nodes, each computed from earlier ones. Affine steps in a row stay apart:
// their product is not a double, and the network is its stored weights read as exact numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "dualgraph/network.hpp"
#include "network/choice.hpp"
#include "network/linear_map.hpp"
#include "network/shape.hpp"

namespace dualgraph {

struct Input {
  bool operator==(const Input&) const = default;
};

struct Term {
  std::size_t source = 0;
  LinearMap map;

  bool operator==(const Term&) const = default;
};

/// (sum of the terms + bias) / divisors, element by element.
struct Affine {
  std::vector<Term> terms;
  std::vector<double> bias;
  std::vector<double> divisors;  ///< empty for none

  bool operator==(const Affine&) const = default;
};

/// A hidden layer: x where x > 0, and slope * x elsewhere.
struct Rectifier {
  std::size_t source = 0;
  std::vector<double> slopes;  ///< one per neuron; 0 for ReLU

  bool operator==(const Rectifier&) const = default;
};

/// A hidden layer of windows, each of which passes on the first of its largest source values, or of
/// its smallest. Window i has those at `members[window_starts[i]]` up to the next window.
struct Extremum {
  /// A max pooling is a maximum whose bits `Network::neurons` does not count.
  enum class Kind : std::uint8_t { max_pool, max, min };

  std::size_t source = 0;
  std::vector<std::size_t> window_starts;  ///< one more than there are outputs
  std::vector<std::size_t> members;
  Kind kind = Kind::max_pool;

  bool operator==(const Extremum&) const = default;
};

struct Node {
  using Operation = std::variant<Input, Affine, Rectifier, Extremum>;

  std::string name;
  Shape shape;
  Operation operation;

  [[nodiscard]] std::size_t size() const { return size_of(shape); }
  /// The nodes that this one is computed from.
  [[nodiscard]] std::vector<std::size_t> sources() const;
  bool operator==(const Node&) const = default;
};

/// Where a hidden layer lies among the nodes and in a sign vector.
struct Layer {
  std::size_t node = 0;
  std::size_t source = 0;  ///< the node of its pre-activations, or of its windows' members
  std::size_t first_neuron = 0;
  std::size_t width = 0;  ///< in bits
  bool is_extremum = false;
  /// Some window has three or more members, so the layer's functions depend on its own bits.
  bool is_many_way = false;

  [[nodiscard]] std::size_t end_neuron() const { return first_neuron + width; }
  bool operator==(const Layer&) const = default;
};

// This is on the search's hottest paths.
inline Choice Network::choice(const Layer& layer, std::size_t unit) const {
  const auto& extremum = std::get<Extremum>(nodes_[layer.node].operation);
  const std::size_t start = extremum.window_starts[unit];
  return {layer.first_neuron + start - unit,
          std::span(extremum.members).subspan(start, extremum.window_starts[unit + 1] - start),
          extremum.kind == Extremum::Kind::min};
}

/// On a region, a hidden unit is this multiple of this value of its layer's source.
struct PassedOn {
  std::size_t source;
  double factor;
};

inline PassedOn passed_on(const Network& network, const Layer& layer, std::size_t unit,
                          SignView signs) {
  if (layer.is_extremum) {
    const Choice choice = network.choice(layer, unit);
    return {choice.members[choice.winner(signs)], 1};
  }
  return {unit, is_active(signs, layer.first_neuron + unit)
                    ? 1
                    : std::get<Rectifier>(network.nodes()[layer.node].operation).slopes[unit]};
}

/// The layer of a node that is a rectifier or an extremum.
const Layer& layer_at(const Network& network, std::size_t node);
inline bool is_hidden(const Node& node) {
  return std::holds_alternative<Rectifier>(node.operation) ||
         std::holds_alternative<Extremum>(node.operation);
}
bool has_extrema(const Network& network);
bool has_many_way_layer(const Network& network);
inline bool has_max_pool(const Network& network) {
  return network.neurons() < network.bits();
}
bool is_max_pool(const Node& node);
bool has_bias(const Node& node);

/// The window of a neuron, if its layer is many-way.
std::optional<Choice> many_way_choice(const Network& network, std::size_t neuron);
/// The first neuron that is set behind a clear one of its window, which no region's pattern has.
std::optional<std::size_t> stray_bit(const Network& network, SignView pattern);

}  // namespace dualgraph
