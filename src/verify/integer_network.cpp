#include "verify/integer_network.hpp"

#include <utility>

namespace dualgraph::verification {
namespace {

std::vector<Integer> numerators_over(Fractions fractions, const Integer& denominator) {
  const Integer factor = denominator / fractions.denominator;
  for (Integer& numerator : fractions.numerators) {
    numerator *= factor;
  }
  return std::move(fractions.numerators);
}

void add_multiple(Form& sum, const Integer& factor, const Form& form) {
  for (std::size_t at = 0; at < form.size(); ++at) {
    if (sgn(form[at]) != 0) {
      add_product(sum[at], factor, form[at]);
    }
  }
}

/// Resizes the forms and zeroes them in place, so that their numbers keep their memory.
void set_to_zero(std::vector<Form>& forms, std::size_t count, std::size_t length) {
  forms.resize(count);
  for (Form& form : forms) {
    if (form.size() != length) {
      form.resize(length);
    }
    for (Integer& value : form) {
      value = 0;
    }
  }
}

}  // namespace

Form comparison(const Choice& choice, std::size_t neuron, std::size_t winner,
                std::span<const Form> values) {
  const auto [minuend, subtrahend] = choice.operands(neuron, winner);
  Form difference = values[minuend];
  add_multiple(difference, -1, values[subtrahend]);
  return difference;
}

IntegerNetwork::IntegerNetwork(const Network& network) : network_(network), steps_(1) {
  const std::size_t last = network.layers().empty() ? 0 : network.layers().back().node;
  for (const Node& node : network.nodes().subspan(1, last)) {
    if (const auto* affine = std::get_if<Affine>(&node.operation)) {
      steps_.push_back(scaled(*affine));
    } else if (const auto* rectifier = std::get_if<Rectifier>(&node.operation)) {
      steps_.push_back(scaled(*rectifier));
    } else {
      Integer denominator = steps_[node.sources().front()].denominator;
      steps_.emplace_back().denominator = std::move(denominator);
    }
  }
}

IntegerNetwork::Step IntegerNetwork::scaled(const Affine& affine) const {
  Fractions bias = Fractions::of(affine.bias);
  Step step;
  step.denominator = bias.denominator;
  std::vector<Fractions> terms;
  for (const Term& term : affine.terms) {
    Fractions& weights = terms.emplace_back(Fractions::of(weights_of(term.map)));
    weights.denominator *= steps_[term.source].denominator;
    step.denominator = lcm(step.denominator, weights.denominator);
  }
  step.bias = numerators_over(std::move(bias), step.denominator);
  for (Fractions& weights : terms) {
    step.weights.push_back(numerators_over(std::move(weights), step.denominator));
  }
  std::vector<Rational> reciprocals;
  reciprocals.reserve(affine.divisors.size());
  for (const double divisor : affine.divisors) {
    reciprocals.emplace_back(1 / Rational(divisor));
  }
  Fractions factors = Fractions::of(reciprocals);
  step.factors = std::move(factors.numerators);
  step.denominator *= factors.denominator;
  return step;
}

IntegerNetwork::Step IntegerNetwork::scaled(const Rectifier& rectifier) const {
  Fractions slopes = Fractions::of(rectifier.slopes);
  Step step;
  step.denominator = steps_[rectifier.source].denominator * slopes.denominator;
  step.factors = std::move(slopes.numerators);
  step.active_factor = slopes.denominator;
  return step;
}

const std::vector<Form>& IntegerNetwork::values_of(std::size_t node, const Forms& input) const {
  return node == 0 ? input.rows : steps_[node].values;
}

void IntegerNetwork::apply(const Affine& affine, const Forms& input, Step& step) const {
  for (std::size_t term = 0; term < affine.terms.size(); ++term) {
    const std::vector<Form>& source = values_of(affine.terms[term].source, input);
    const std::vector<Integer>& weights = step.weights[term];
    for_each_entry(affine.terms[term].map,
                   [&](std::size_t row, std::size_t column, std::size_t weight) {
                     add_multiple(step.values[row], weights[weight], source[column]);
                   });
  }
  for (std::size_t row = 0; row < step.bias.size(); ++row) {
    add_product(step.values[row][0], step.bias[row], input.denominator);
  }
  for (std::size_t row = 0; row < step.factors.size(); ++row) {
    for (Integer& value : step.values[row]) {
      value *= step.factors[row];
    }
  }
}

void IntegerNetwork::run(const Forms& input, const Decide& decide) {
  has_run_ = false;
  rerun(input, decide);
}

void IntegerNetwork::rerun(const Forms& input, const Decide& decide) {
  bool is_stale = !std::exchange(has_run_, true);
  const std::size_t length = input.rows.front().size();
  for (std::size_t index = 1; index < steps_.size(); ++index) {
    const Node& node = network_.nodes()[index];
    Step& step = steps_[index];
    if (const auto* affine = std::get_if<Affine>(&node.operation)) {
      if (is_stale) {
        set_to_zero(step.values, node.size(), length);
        apply(*affine, input, step);
      }
      continue;
    }
    const Layer& layer = layer_at(network_, index);
    const std::vector<Form>& source = values_of(layer.source, input);
    is_stale |= layer.is_extremum ? decide_windows(layer, source, decide, step)
                                  : decide_rectifiers(layer, source, decide, step);
    if (is_stale) {
      set_to_zero(step.values, node.size(), length);
      pass_on(source, step);
    }
  }
}

bool IntegerNetwork::decide_rectifiers(const Layer& layer, const std::vector<Form>& source,
                                       const Decide& decide, Step& step) {
  bool has_changed = false;
  step.states.resize(source.size());
  for (std::size_t row = 0; row < source.size(); ++row) {
    const State state = decide.rectifier(layer.first_neuron + row, source[row]);
    has_changed |= std::exchange(step.states[row], state) != state;
  }
  return has_changed;
}

bool IntegerNetwork::decide_windows(const Layer& layer, const std::vector<Form>& source,
                                    const Decide& decide, Step& step) const {
  bool has_changed = false;
  step.passed.resize(network_.nodes()[layer.node].size());
  for (std::size_t row = 0; row < step.passed.size(); ++row) {
    const Choice choice = network_.choice(layer, row);
    const std::optional<std::size_t> winner = decide.window(choice, source);
    const auto place = winner ? std::optional(choice.members[*winner]) : std::nullopt;
    has_changed |= std::exchange(step.passed[row], place) != place;
  }
  return has_changed;
}

void IntegerNetwork::pass_on(const std::vector<Form>& source, Step& step) {
  for (std::size_t row = 0; row < step.states.size(); ++row) {
    if (const State state = step.states[row]; state != State::removed) {
      add_multiple(step.values[row],
                   state == State::active ? step.active_factor : step.factors[row], source[row]);
    }
  }
  for (std::size_t row = 0; row < step.passed.size(); ++row) {
    if (const std::optional<std::size_t> place = step.passed[row]) {
      step.values[row] = source[*place];
    }
  }
}

Forms IntegerNetwork::first_layer(const Forms& input) const {
  const std::size_t node = network_.layers().front().source;
  return {values_of(node, input), steps_[node].denominator * input.denominator};
}

}  // namespace dualgraph::verification
