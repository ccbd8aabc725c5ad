#include "jobs/outputs/conditions.hpp"

#include <array>
#include <cmath>

#include "jobs/outputs/output_values.hpp"
#include "region/measures/witness.hpp"

namespace dualgraph {
namespace {

using Variable = Inequality::Variable;

Inequality as_inequality(const HalfSpace& half) {
  Inequality inequality{{{-half.offset}}};
  for (std::size_t input = 0; input < half.normal.size(); ++input) {
    if (half.normal[input] != 0) {
      inequality.terms.push_back({half.normal[input], Variable::input, input});
    }
  }
  return inequality;
}

/// The alternatives of a case, which then hold only in its domain, given the box around it.
std::vector<std::vector<Inequality>> with_own_domain(const Property::Case& part,
                                                     const Domain& box) {
  std::vector<Inequality> shared;
  std::ranges::transform(part.domain.half_spaces, std::back_inserter(shared), as_inequality);
  for (std::size_t input = 0; input < box.inputs(); ++input) {
    if (part.domain.lower[input] > box.lower[input]) {
      shared.push_back({{{part.domain.lower[input]}, {-1, Variable::input, input}}});
    }
    if (part.domain.upper[input] < box.upper[input]) {
      shared.push_back({{{-part.domain.upper[input]}, {1, Variable::input, input}}});
    }
  }
  std::vector<std::vector<Inequality>> alternatives = part.alternatives;
  for (std::vector<Inequality>& alternative : alternatives) {
    alternative.insert(alternative.end(), shared.begin(), shared.end());
  }
  return alternatives;
}

/// A sparse row may name a column twice, so the sums stay exact.
void add_conditions(Network& network, std::vector<Inequality> inequalities) {
  inequalities.emplace_back();
  const std::size_t last = network.nodes().size() - 1;
  std::array<SparseMap, 3> maps;
  const auto map_of = [&](Variable variable) -> SparseMap& {
    return maps[static_cast<std::size_t>(variable)];
  };
  map_of(Variable::input).columns = network.inputs();
  map_of(Variable::output).columns = network.outputs();
  map_of(Variable::one).columns = 1;
  for (const Inequality& inequality : inequalities) {
    for (const auto& [coefficient, variable, index] : inequality.terms) {
      map_of(variable).column_of.push_back(variable == Variable::one ? 0 : index);
      map_of(variable).weights.push_back(-coefficient);
    }
    for (SparseMap& map : maps) {
      map.row_starts.push_back(map.weights.size());
    }
  }
  Affine sums{{}, std::vector(inequalities.size(), 0.0), {}};
  // A path from the input that is not needed would cost the search its fastest cells.
  for (const Variable variable : {Variable::input, Variable::output}) {
    if (!map_of(variable).weights.empty()) {
      sums.terms.push_back({variable == Variable::input ? 0 : last, map_of(variable)});
    }
  }
  if (!map_of(Variable::one).weights.empty()) {
    const SparseMap nothing{network.outputs(), {0, 0}, {}, {}};
    const std::size_t one = network.add({"one", {1}, Affine{{{last, nothing}}, {1}, {}}});
    sums.terms.push_back({one, map_of(Variable::one)});
  }
  network.add({"conditions", {inequalities.size()}, std::move(sums)});
}

void check_term(const Inequality::Term& term, const Network& network) {
  if (!std::isfinite(term.coefficient)) {
    throw InputError("the property has a coefficient that is NaN or infinite");
  }
  const bool is_input = term.variable == Variable::input;
  const std::size_t count = is_input ? network.inputs() : network.outputs();
  if (term.variable != Variable::one && term.index >= count) {
    throw InputError(fmt::format("the property names {0} {1}, but the network has {2} {0}s",
                                 is_input ? "input" : "output", term.index, count));
  }
}

bool is_empty_range(double lower, double upper) {
  return lower > upper || lower == lp::infinity || upper == -lp::infinity;
}

}  // namespace

void check_fit(const Property& property, const Network& network) {
  for (const auto& [domain, alternatives] : property.cases) {
    Domain uncrossed = domain;
    for (std::size_t input = 0; input < std::min(domain.lower.size(), domain.upper.size());
         ++input) {
      if (is_empty_range(domain.lower[input], domain.upper[input])) {
        uncrossed.lower[input] = uncrossed.upper[input] = 0;
      }
    }
    check_domain(uncrossed, network.inputs());
    for (const std::vector<Inequality>& alternative : alternatives) {
      for (const Inequality& inequality : alternative) {
        std::ranges::for_each(inequality.terms,
                              [&](const auto& term) { check_term(term, network); });
      }
    }
  }
}

std::vector<Property::Case> cases_with_points(const Property& property) {
  std::vector<Property::Case> cases;
  std::ranges::copy_if(property.cases, std::back_inserter(cases), [](const Property::Case& part) {
    return !part.alternatives.empty() &&
           std::ranges::equal(part.domain.lower, part.domain.upper, std::not_fn(is_empty_range));
  });
  return cases;
}

Property::Case joined_case(std::span<const Property::Case> cases) {
  if (cases.size() == 1) {
    return cases.front();
  }
  Property::Case all{{cases.front().domain.lower, cases.front().domain.upper, {}}, {}};
  Domain& box = all.domain;
  for (const Property::Case& part : cases) {
    std::ranges::transform(box.lower, part.domain.lower, box.lower.begin(), std::ranges::min);
    std::ranges::transform(box.upper, part.domain.upper, box.upper.begin(), std::ranges::max);
  }
  for (const Property::Case& part : cases) {
    std::ranges::move(with_own_domain(part, box), std::back_inserter(all.alternatives));
  }
  return all;
}

Conditions::Conditions(Network model, const Property::Case& part)
    : network(std::move(model)), domain(part.domain) {
  std::map<Inequality, std::uint32_t> numbers;
  for (const std::vector<Inequality>& conjunction : with_own_domain(part, domain)) {
    Alternative& alternative = alternatives.emplace_back();
    for (const Inequality& inequality : conjunction) {
      const auto [entry, is_new] = numbers.try_emplace(inequality, inequalities.size());
      if (is_new) {
        inequalities.push_back(inequality);
      }
      alternative.push_back(entry->second);
    }
  }
  add_conditions(network, inequalities);
  if (!has_interior(domain)) {
    domain.half_spaces.clear();
  }
}

std::vector<double> Conditions::thresholds() const {
  std::vector all(network.outputs(), 1.0);
  std::ranges::transform(inequalities, all.begin(), [](const Inequality& inequality) {
    return inequality.is_strict ? 0 : threshold_for_ties;
  });
  return all;
}

Rational Conditions::value_of(std::size_t condition, std::span<const Rational> inputs,
                              std::span<const Rational> outputs) const {
  Rational sum;
  for (const auto& [coefficient, variable, index] : inequalities[condition].terms) {
    const std::span values = variable == Variable::input ? inputs : outputs;
    sum -= Rational(coefficient) * (variable == Variable::one ? 1 : values[index]);
  }
  return sum;
}

}  // namespace dualgraph
