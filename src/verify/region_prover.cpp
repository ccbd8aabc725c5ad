#include "verify/region_prover.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "verify/strict_system.hpp"

namespace dualgraph::verification {
namespace {

using State = IntegerNetwork::State;

State state_in(SignView pattern, std::size_t neuron) {
  return is_active(pattern, neuron) ? State::active : State::inactive;
}

/// Shows `see(neuron, form)` each neuron's function under a pattern.
template <class See>
IntegerNetwork::Decide following(SignView pattern, std::vector<Form>& comparisons, See see) {
  return {[pattern, see](std::size_t neuron, const Form& form) {
            see(neuron, form);
            return state_in(pattern, neuron);
          },
          [pattern, see, &comparisons](const Choice& choice, std::span<const Form> values) {
            const std::size_t winner = choice.winner(pattern);
            for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
              see(neuron, comparisons[neuron] = comparison(choice, neuron, winner, values));
            }
            return winner;
          }};
}

/// Crosses a facet on which only this neuron is zero.
void turn(const Network& network, std::span<Word> pattern, std::size_t neuron) {
  if (const std::optional<Choice> choice = many_way_choice(network, neuron)) {
    choice->set_winner(pattern, choice->rival(neuron, choice->winner(pattern)));
  } else {
    flip(pattern, neuron);
  }
}

/// Of the members that tie with the winner on a facet, the first with the best derivative.
std::size_t winner_beyond(const Choice& choice, std::size_t winner,
                          const std::vector<bool>& is_on_facet, std::span<const Form> derivatives) {
  std::size_t best = winner;
  for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
    const std::size_t rival = choice.rival(neuron, winner);
    const int order =
        cmp(derivatives[choice.members[rival]][0], derivatives[choice.members[best]][0]);
    const bool is_better = choice.takes_least ? order < 0 : order > 0;
    if (is_on_facet[neuron] && (is_better || (order == 0 && rival < best))) {
      best = rival;
    }
  }
  return best;
}

}  // namespace

bool ProvenRegion::borders(SignView pattern) const {
  return std::ranges::binary_search(neighbours, pattern, [](SignView left, SignView right) {
    return std::ranges::lexicographical_compare(left, right);
  });
}

RegionProver::RegionProver(const Network& network, const Domain& domain, Arithmetic arithmetic)
    : network_(network),
      domain_(domain),
      on_region_(network),
      at_point_(on_region_),
      coordinates_(at_point_, domain),
      comparisons_(has_extrema(network) ? network.bits() : 0) {
  if (arithmetic == Arithmetic::filtered && !network.layers().empty()) {
    filter_.emplace(network, domain, coordinates_);
  }
}

std::optional<ProvenRegion> RegionProver::prove(SignView pattern) {
  if (stray_bit(network_, pattern)) {
    return std::nullopt;
  }
  findings_.has_interior = false;
  findings_.roles.assign(network_.bits(), Role::open);
  if (filter_) {
    filter_->examine(pattern, findings_);
  }
  if (findings_.are_complete() && only_flips()) {
    return with_flips(pattern);
  }
  ++exact_regions_;
  std::vector<const Form*> forms;
  on_region_.rerun(coordinates_.inputs,
                   following(pattern, comparisons_,
                             [&](std::size_t, const Form& form) { forms.push_back(&form); }));
  if (filter_ && !findings_.are_complete()) {
    filter_->examine(pattern, forms, findings_);
  }
  if (!findings_.has_interior) {
    findings_.roles.assign(network_.bits(), Role::open);
  }
  return prove_exactly(pattern, forms);
}

/// Whether each facet leads to the pattern in which only its own unit has turned. A neuron that
/// vanishes on the region may not do so beyond a facet of an earlier layer.
bool RegionProver::only_flips() const {
  bool follows_facet = false;
  for (const Layer& layer : network_.layers()) {
    bool has_facet = false;
    for (std::size_t neuron = layer.first_neuron; neuron < layer.end_neuron(); ++neuron) {
      const Role role = findings_.roles[neuron];
      if (role == Role::vanishes && follows_facet && !filter_->always_vanishes(neuron)) {
        return false;
      }
      has_facet = has_facet || role == Role::facet;
    }
    follows_facet = follows_facet || has_facet;
  }
  return true;
}

ProvenRegion RegionProver::with_flips(SignView pattern) const {
  ProvenRegion region{{}, std::vector<bool>(network_.bits())};
  for (std::size_t neuron = 0; neuron < findings_.roles.size(); ++neuron) {
    if (findings_.roles[neuron] == Role::facet) {
      turn(network_, region.neighbours.emplace_back(pattern.begin(), pattern.end()), neuron);
    } else if (findings_.roles[neuron] == Role::vanishes) {
      region.vanishes[neuron] = true;
    }
  }
  std::ranges::sort(region.neighbours);
  return region;
}

/// Leaves out the redundant ones. Returns nothing if a constant has the wrong sign.
std::optional<RegionProver::Inequalities> RegionProver::distinct_inequalities(
    SignView pattern, std::span<const Form* const> forms) const {
  Inequalities inequalities;
  for (const Form& half_space : coordinates_.half_spaces) {
    if (!is_constant(half_space)) {
      inequalities[primitive(half_space, false)].is_of_domain = true;
    } else if (half_space[0] < 0) {
      return std::nullopt;
    }
  }
  for (std::size_t neuron = 0; neuron < forms.size(); ++neuron) {
    const Form& form = *forms[neuron];
    if (findings_.roles[neuron] == Role::redundant) {
      continue;
    }
    if (!is_constant(form)) {
      inequalities[primitive(form, !is_active(pattern, neuron))].neurons.push_back(neuron);
    } else if ((form[0] > 0) != is_active(pattern, neuron)) {
      return std::nullopt;
    }
  }
  return inequalities;
}

std::optional<ProvenRegion> RegionProver::prove_exactly(SignView pattern,
                                                        std::span<const Form* const> forms) {
  const std::optional<Inequalities> inequalities = distinct_inequalities(pattern, forms);
  if (!inequalities) {
    return std::nullopt;
  }
  const auto keys = std::views::keys(*inequalities);
  StrictSystem system(coordinates_.ranges, {keys.begin(), keys.end()});
  if (!findings_.has_interior && !system.is_solvable()) {
    return std::nullopt;
  }
  ProvenRegion region;
  for (const Form* form : forms) {
    region.vanishes.push_back(std::ranges::none_of(*form, is_non_zero));
  }
  for (std::size_t row = 0; const auto& [form, origin] : *inequalities) {
    system.reverse(row);
    const bool is_inner_facet =
        !origin.is_of_domain &&
        (findings_.roles[origin.neurons.front()] == Role::facet || system.is_solvable());
    system.reverse(row++);
    if (is_inner_facet) {
      std::vector<bool> is_on_facet = region.vanishes;
      for (const std::size_t neuron : origin.neurons) {
        is_on_facet[neuron] = true;
      }
      region.neighbours.push_back(cross(pattern, form, is_on_facet));
    }
  }
  std::ranges::sort(region.neighbours);
  return region;
}

/// A neuron that is not zero on the facet keeps its sign. Each other one takes the sign of its
/// derivative along a direction that leaves through the facet, and any such direction will do.
SignVector RegionProver::cross(SignView pattern, const Form& facet,
                               const std::vector<bool>& is_on_facet) {
  SignVector beyond(pattern.begin(), pattern.end());
  if (std::ranges::count(is_on_facet, true) == 1) {
    turn(network_, beyond, std::ranges::find(is_on_facet, true) - is_on_facet.begin());
    return beyond;
  }
  const std::size_t axis =
      std::find_if(facet.begin() + 1, facet.end(), is_non_zero) - facet.begin();
  Forms direction{std::vector(coordinates_.inputs.rows.size(), Form(1)), 0};
  for (std::size_t input = 0; input < coordinates_.inputs.rows.size(); ++input) {
    if (is_non_zero(coordinates_.inputs.rows[input][axis])) {
      direction.rows[input][0] = -sgn(facet[axis]) * sgn(coordinates_.inputs.rows[input][axis]);
    }
  }
  const auto decide_rectifier = [&](std::size_t neuron, const Form& derivative) {
    if (is_on_facet[neuron]) {
      set_active(beyond, neuron, derivative[0] > 0);
    }
    return state_in(beyond, neuron);
  };
  const auto decide_window = [&](const Choice& choice, std::span<const Form> derivatives) {
    choice.set_winner(beyond,
                      winner_beyond(choice, choice.winner(pattern), is_on_facet, derivatives));
    return choice.winner(beyond);
  };
  at_point_.run(direction, {decide_rectifier, decide_window});
  return beyond;
}

bool RegionProver::contains(SignView pattern, const ProvenRegion& region,
                            std::span<const double> point) {
  for (std::size_t input = 0; input < point.size(); ++input) {
    const double lower = domain_.lower[input];
    const bool is_between = lower < point[input] && point[input] < domain_.upper[input];
    if (domain_.is_fixed(input) ? point[input] != lower : !is_between) {
      return false;
    }
  }
  if (filter_ && filter_->has_signs_at(point, pattern, region.vanishes)) {
    return true;
  }
  const Fractions exact = Fractions::of(point);
  Forms input{{}, exact.denominator};
  for (const Integer& numerator : exact.numerators) {
    input.rows.push_back({numerator});
  }
  for (std::size_t half_space = 0; half_space < coordinates_.half_spaces.size(); ++half_space) {
    if (!is_constant(coordinates_.half_spaces[half_space]) &&
        slack_of(domain_.half_spaces[half_space], input)[0] <= 0) {
      return false;
    }
  }
  bool is_inside = true;
  at_point_.run(input, following(pattern, comparisons_, [&](std::size_t neuron, const Form& value) {
                  const int sign = is_active(pattern, neuron) ? 1 : -1;
                  is_inside = is_inside && (region.vanishes[neuron] || sgn(value[0]) == sign);
                }));
  return is_inside;
}

}  // namespace dualgraph::verification
