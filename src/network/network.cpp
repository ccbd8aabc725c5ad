#include "network/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/overloaded.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

[[noreturn]] void refuse(const Node& node, std::string_view fault) {
  throw InputError(fmt::format("layer '{}' {}", node.name, fault));
}

void check_finite(const Node& node, std::span<const double> values, std::string_view what) {
  for (const double value : values) {
    if (!std::isfinite(value)) {
      refuse(node,
             fmt::format("has a {} that is {}", what, std::isnan(value) ? "NaN" : "infinite"));
    }
  }
}

void check_one_per_output(const Node& node, std::span<const double> values, std::string_view what) {
  if (values.size() != node.size()) {
    refuse(node, fmt::format("has {} outputs but {} {} values", node.size(), values.size(), what));
  }
  check_finite(node, values, what);
}

void check_input_count(const Node& node, std::size_t taken, const Node& source) {
  if (taken != source.size()) {
    refuse(node,
           fmt::format("takes {} inputs, but '{}' before it gives {}: the shapes do not chain",
                       taken, source.name, source.size()));
  }
}

void check_affine(const Node& node, const Affine& affine, std::span<const Node> earlier) {
  for (const Term& term : affine.terms) {
    if (!is_consistent(term.map) || rows_of(term.map) != node.size()) {
      refuse(node, "has weights that do not fit its shape");
    }
    check_input_count(node, columns_of(term.map), earlier[term.source]);
    check_finite(node, weights_of(term.map), "weight");
  }
  check_one_per_output(node, affine.bias, "bias");
  if (!affine.divisors.empty()) {
    check_one_per_output(node, affine.divisors, "divisor");
    if (std::ranges::count(affine.divisors, 0.0) > 0) {
      refuse(node, "divides by zero");
    }
  }
}

void check_windows(const Node& node, const Extremum& pool, const Node& source) {
  const auto& starts = pool.window_starts;
  if (starts.size() != node.size() + 1 || starts.front() != 0 ||
      starts.back() != pool.members.size() ||
      std::ranges::adjacent_find(starts, std::greater_equal{}) != starts.end() ||
      std::ranges::max(pool.members) >= source.size()) {
    refuse(node, "has windows that do not fit its shape");
  }
  if (pool.members.size() == node.size()) {
    refuse(node, "has no window with a choice");
  }
}

std::vector<HiddenLayer> described_layers(const Network& network, bool with_pooling) {
  std::vector<HiddenLayer> described;
  std::size_t first = 0;
  for (const Layer& layer : network.layers()) {
    if (const Node& node = network.nodes()[layer.node]; with_pooling || !is_max_pool(node)) {
      described.push_back({node.name, node.shape, first, layer.width});
      first += layer.width;
    }
  }
  return described;
}

}  // namespace

std::vector<std::size_t> Node::sources() const {
  std::vector<std::size_t> found;
  std::visit(Overloaded{[](const Input&) {},
                        [&](const Affine& affine) {
                          for (const Term& term : affine.terms) {
                            found.push_back(term.source);
                          }
                        },
                        [&](const auto& unary) { found.push_back(unary.source); }},
             operation);
  return found;
}

Network::Network(Shape input_shape) {
  if (size_of(input_shape) == 0) {
    throw InputError("the network has no inputs");
  }
  nodes_.push_back({"input", std::move(input_shape), Input{}});
}

Network::Network(const Network& other) = default;
Network::Network(Network&& other) noexcept = default;
Network& Network::operator=(const Network& other) = default;
Network& Network::operator=(Network&& other) noexcept = default;
Network::~Network() = default;

bool Network::operator==(const Network& other) const {
  return nodes_ == other.nodes_;
}

Network Network::from_arrays(const std::vector<AffineMap>& maps, double leaky_slope) {
  if (maps.empty() || maps[0].weights.empty()) {
    throw InputError("a network needs a layer with an output");
  }
  Network network({maps[0].weights[0].size()});
  for (std::size_t number = 1; const auto& [rows, bias] : maps) {
    DenseMap weights{rows.size(), rows.empty() ? 0 : rows[0].size(), {}};
    for (const std::vector<double>& row : rows) {
      if (row.size() != weights.columns) {
        throw InputError(fmt::format("layer 'affine {}' has rows of unequal length", number));
      }
      weights.weights.insert(weights.weights.end(), row.begin(), row.end());
    }
    network.add_dense(fmt::format("affine {}", number), std::move(weights), bias);
    if (number < maps.size()) {
      network.add_rectifier(fmt::format("relu {}", number++), leaky_slope);
    }
  }
  return network;
}

std::span<const Node> Network::nodes() const {
  return nodes_;
}

std::span<const Layer> Network::layers() const {
  return layers_;
}

const Shape& Network::input_shape() const {
  return nodes_.front().shape;
}

std::size_t Network::inputs() const {
  return nodes_.front().size();
}

std::size_t Network::outputs() const {
  return nodes_.back().size();
}

std::vector<HiddenLayer> Network::hidden_layers() const {
  return described_layers(*this, false);
}

std::vector<HiddenLayer> Network::pattern_layers() const {
  return described_layers(*this, true);
}

std::size_t Network::add(Node node) {
  if (node.size() == 0) {
    refuse(node, "has no outputs");
  }
  for (const std::size_t source : node.sources()) {
    if (source >= nodes_.size()) {
      refuse(node, "uses a layer that does not come before it");
    }
  }
  std::visit(Overloaded{[&](const Input&) { refuse(node, "is a second input"); },
                        [&](const Affine& affine) { check_affine(node, affine, nodes_); },
                        [&](const Extremum& extremum) {
                          check_windows(node, extremum, nodes_[extremum.source]);
                          add_layer(node);
                        },
                        [&](const Rectifier& rectifier) {
                          check_input_count(node, node.size(), nodes_[rectifier.source]);
                          check_one_per_output(node, rectifier.slopes, "slope");
                          add_layer(node);
                        }},
             node.operation);
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

void Network::add_layer(const Node& node) {
  const auto* extremum = std::get_if<Extremum>(&node.operation);
  Layer layer{nodes_.size(), node.sources().front(), bits(), 0, extremum != nullptr};
  for (std::uint32_t unit = 0, units = node.size(); unit < units; ++unit) {
    const std::size_t count =
        layer.is_extremum ? extremum->window_starts[unit + 1] - extremum->window_starts[unit] - 1
                          : 1;
    units_.insert(units_.end(), count, unit);
    layer.width += count;
    layer.is_many_way = layer.is_many_way || count > 1;
  }
  neurons_ += is_max_pool(node) ? 0 : layer.width;
  layers_.push_back(layer);
}

std::size_t Network::add_dense(std::string name, DenseMap weights, std::vector<double> bias) {
  Shape shape{weights.rows};
  Affine affine{.terms = {}, .bias = std::move(bias), .divisors = {}};
  affine.terms.push_back({nodes_.size() - 1, std::move(weights)});
  return add({std::move(name), std::move(shape), std::move(affine)});
}

std::size_t Network::add_rectifier(std::string name, double slope) {
  return add({std::move(name), nodes_.back().shape,
              Rectifier{nodes_.size() - 1, std::vector(outputs(), slope)}});
}

std::size_t Network::layer_of(std::size_t neuron) const {
  return std::ranges::upper_bound(layers_, neuron, {}, &Layer::first_neuron) - layers_.begin() - 1;
}

const Layer& layer_at(const Network& network, std::size_t node) {
  return *std::ranges::lower_bound(network.layers(), node, {}, &Layer::node);
}

bool has_extrema(const Network& network) {
  return std::ranges::any_of(network.layers(), &Layer::is_extremum);
}

bool has_many_way_layer(const Network& network) {
  return std::ranges::any_of(network.layers(), &Layer::is_many_way);
}

bool is_max_pool(const Node& node) {
  const auto* extremum = std::get_if<Extremum>(&node.operation);
  return extremum != nullptr && extremum->kind == Extremum::Kind::max_pool;
}

bool has_bias(const Node& node) {
  const auto* affine = std::get_if<Affine>(&node.operation);
  return affine != nullptr &&
         std::ranges::any_of(affine->bias, [](double bias) { return bias != 0; });
}

std::optional<Choice> many_way_choice(const Network& network, std::size_t neuron) {
  const Layer& layer = network.layers()[network.layer_of(neuron)];
  return layer.is_many_way ? std::optional(network.choice(layer, network.unit_of(neuron)))
                           : std::nullopt;
}

std::optional<std::size_t> stray_bit(const Network& network, SignView pattern) {
  for (const Layer& layer : network.layers()) {
    for (std::size_t neuron = layer.first_neuron + 1;
         layer.is_many_way && neuron < layer.end_neuron(); ++neuron) {
      if (is_active(pattern, neuron) && !is_active(pattern, neuron - 1) &&
          network.unit_of(neuron) == network.unit_of(neuron - 1)) {
        return neuron;
      }
    }
  }
  return std::nullopt;
}

}  // namespace dualgraph
