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

IntegerNetwork::IntegerNetwork(const Network& network) : network_(network), steps_(1) {
  const std::size_t last = network.layers().empty() ? 0 : network.layers().back().node;
  for (const Node& node : network.nodes().subspan(1, last)) {
    const auto* affine = std::get_if<Affine>(&node.operation);
    steps_.push_back(affine != nullptr ? scaled(*affine)
                                       : scaled(std::get<Rectifier>(node.operation)));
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
  std::size_t neuron = 0;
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
    const std::vector<Form>& source = values_of(std::get<Rectifier>(node.operation).source, input);
    step.states.resize(source.size());
    for (std::size_t row = 0; row < source.size(); ++row) {
      const State state = decide(neuron++, source[row]);
      is_stale = std::exchange(step.states[row], state) != state || is_stale;
    }
    if (is_stale) {
      set_to_zero(step.values, node.size(), length);
      rectify(source, step);
    }
  }
}

void IntegerNetwork::rectify(const std::vector<Form>& source, Step& step) {
  for (std::size_t row = 0; row < source.size(); ++row) {
    if (const State state = step.states[row]; state != State::removed) {
      add_multiple(step.values[row],
                   state == State::active ? step.active_factor : step.factors[row], source[row]);
    }
  }
}

Forms IntegerNetwork::first_layer(const Forms& input) const {
  const std::size_t node = network_.layers().front().source;
  return {values_of(node, input), steps_[node].denominator * input.denominator};
}

}  // namespace dualgraph::verification
