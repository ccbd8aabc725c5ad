#include "verify/ball_network.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace dualgraph::verification {
namespace {

constexpr std::size_t zero_row = 0;
constexpr std::size_t one_row = 1;
constexpr std::size_t first_slack_row = 2;

}  // namespace

Balls enclose(const Forms& forms) {
  Balls balls(forms.rows.size(), forms.rows.front().size());
  for (std::size_t row = 0; row < balls.rows(); ++row) {
    for (std::size_t column = 0; column < balls.columns(); ++column) {
      balls.set(row, column, Ball::of(forms.rows[row][column], forms.denominator));
    }
  }
  return balls;
}

BallNetwork::BallNetwork(const Network& network, std::vector<HalfSpace> half_spaces)
    : network_(network),
      half_spaces_(std::move(half_spaces)),
      steps_(network.layers().empty() ? 1 : network.layers().back().node + 1),
      forms_(network.bits() + half_spaces_.size()) {
  std::size_t most = network.inputs();
  for (const Node& node : network.nodes().first(steps_.size())) {
    if (const auto* affine = std::get_if<Affine>(&node.operation)) {
      std::vector<std::size_t> entries(node.size());
      for (const Term& term : affine->terms) {
        for_each_entry(term.map, [&](std::size_t row, std::size_t, std::size_t) {
          most = std::max(most, ++entries[row]);
        });
      }
    }
  }
  summands_.resize(most + 2);
}

void BallNetwork::start(Balls inputs, std::optional<Balls> first_layer) {
  const std::size_t columns = inputs.columns();
  steps_[0].computed = std::move(inputs);
  point_at_rows(0);
  for (std::size_t node = 1; node < steps_.size(); ++node) {
    steps_[node].computed.reset(network_.nodes()[node].size(), columns);
    point_at_rows(node);
    if (std::holds_alternative<Extremum>(network_.nodes()[node].operation)) {
      steps_[node].computed.reset(layer_at(network_, node).width, columns);
    }
  }
  given_node_ = first_layer ? network_.layers().front().source : 0;
  if (given_node_ != 0) {
    steps_[given_node_].computed = std::move(*first_layer);
    point_at_rows(given_node_);
  }
  constants_.reset(first_slack_row + half_spaces_.size(), columns);
  constants_.set(one_row, 0, Ball::of(1));
  for (std::size_t at = 0; at < half_spaces_.size(); ++at) {
    Summand* end = append(summands_.data(), constants_.row(one_row), half_spaces_[at].offset);
    for (std::size_t input = 0; input < network_.inputs(); ++input) {
      end = append(end, steps_[0].values[input], -half_spaces_[at].normal[input]);
    }
    constants_.set_to_sum(first_slack_row + at, {summands_.data(), end});
    forms_[network_.bits() + at] = constants_.row(first_slack_row + at);
  }
  latest_.clear();
}

void BallNetwork::point_at_rows(std::size_t node) {
  Step& step = steps_[node];
  step.values.resize(step.computed.rows());
  for (std::size_t row = 0; row < step.values.size(); ++row) {
    step.values[row] = step.computed.row(row);
  }
}

std::span<const double* const> BallNetwork::run(SignView pattern) {
  const std::size_t changed = latest_.empty() ? 0 : first_difference(latest_, pattern);
  std::size_t node = latest_.empty() ? 1 : steps_.size();
  for (const Layer& layer : network_.layers()) {
    if (layer.end_neuron() <= changed) {
      continue;
    }
    for (; node < layer.node; ++node) {
      if (node != given_node_) {
        apply(std::get<Affine>(network_.nodes()[node].operation), steps_[node]);
      }
    }
    layer.is_extremum ? choose(layer, pattern) : apply(layer, pattern);
    node = layer.node + 1;
  }
  latest_.assign(pattern.begin(), pattern.end());
  return forms_;
}

void BallNetwork::apply(const Affine& affine, Step& step) {
  for (std::size_t row = 0; row < step.values.size(); ++row) {
    Summand* end = summands_.data();
    for (const Term& term : affine.terms) {
      const double* const* source = steps_[term.source].values.data();
      std::visit(
          [&](const auto& map) {
            const double* weights = map.weights.data();
            for_each_in_row(map, row, [&](std::size_t column, std::size_t weight) {
              end = append(end, source[column], weights[weight]);
            });
          },
          term.map);
    }
    end = append(end, constants_.row(one_row), affine.bias[row]);
    step.computed.set_to_sum(row, {summands_.data(), end});
    if (!affine.divisors.empty()) {
      step.computed.set_to_sum(row,
                               std::array{Summand{step.values[row], 1 / affine.divisors[row]}});
    }
  }
}

void BallNetwork::apply(const Layer& layer, SignView pattern) {
  const auto& rectifier = std::get<Rectifier>(network_.nodes()[layer.node].operation);
  Step& step = steps_[layer.node];
  for (std::size_t row = 0; row < layer.width; ++row) {
    const double* source = steps_[layer.source].values[row];
    const bool active = is_active(pattern, layer.first_neuron + row);
    forms_[layer.first_neuron + row] = source != nullptr ? source : constants_.row(zero_row);
    step.values[row] = active ? source : nullptr;
    if (rectifier.slopes[row] != 0 && !active && source != nullptr) {
      step.computed.set_to_sum(row, std::array{Summand{source, rectifier.slopes[row]}});
      step.values[row] = step.computed.row(row);
    }
  }
}

void BallNetwork::choose(const Layer& layer, SignView pattern) {
  Step& step = steps_[layer.node];
  const std::vector<const double*>& source = steps_[layer.source].values;
  for (std::size_t row = 0; row < step.values.size(); ++row) {
    const Choice choice = network_.choice(layer, row);
    const std::size_t winner = choice.winner(pattern);
    step.values[row] = source[choice.members[winner]];
    for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
      const auto [minuend, subtrahend] = choice.operands(neuron, winner);
      Summand* end = append(append(summands_.data(), source[minuend], 1), source[subtrahend], -1);
      step.computed.set_to_sum(neuron - layer.first_neuron, {summands_.data(), end});
      forms_[neuron] = step.computed.row(neuron - layer.first_neuron);
    }
  }
}

}  // namespace dualgraph::verification
