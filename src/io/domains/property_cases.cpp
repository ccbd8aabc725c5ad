#include "io/domains/property_cases.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

#include "io/domains/vnnlib_reader.hpp"
#include "network/domain.hpp"

namespace dualgraph {
namespace {

using Variable = Inequality::Variable;

Rational times_power_of_two(const Rational& value, long exponent) {
  return exponent < 0 ? Rational(value >> -exponent) : Rational(value << exponent);
}

long trailing_zeros(const Integer& value) {
  return static_cast<long>(mpz_scan1(value.get_mpz_t(), 0));
}

/// Scales them alike, so that each is a sum of doubles. The factor is from 1 to 2 unless that
/// leaves the range of doubles. None may be 0.
bool make_sums_of_doubles(std::vector<Rational>& values) {
  using Doubles = std::numeric_limits<double>;
  constexpr long least_bit = Doubles::min_exponent - Doubles::digits;
  constexpr long end_of_bits = Doubles::max_exponent;
  Integer odd = 1;
  for (const Rational& value : values) {
    odd = lcm(odd, value.get_den() >> trailing_zeros(value.get_den()));
    if (std::cmp_greater(bit_length(odd), end_of_bits - least_bit)) {
      return false;
    }
  }
  long least_shift = std::numeric_limits<long>::min();
  long most_shift = std::numeric_limits<long>::max();
  for (Rational& value : values) {
    value *= odd;
    const long point = trailing_zeros(value.get_den());
    least_shift = std::max(least_shift, least_bit + point - trailing_zeros(value.get_num()));
    most_shift =
        std::min(most_shift, end_of_bits + point - static_cast<long>(bit_length(value.get_num())));
  }
  if (least_shift > most_shift) {
    return false;
  }
  const long shift = std::clamp(1 - static_cast<long>(bit_length(odd)), least_shift, most_shift);
  for (Rational& value : values) {
    value = times_power_of_two(value, shift);
  }
  return true;
}

std::optional<Inequality> inequality_of(const LinearForm<Rational>& form, bool is_strict) {
  std::vector<VnnlibVariable> variables;
  std::vector<Rational> values;
  for (const auto& [variable, coefficient] : form.coefficients) {
    variables.push_back(variable);
    values.push_back(coefficient);
  }
  if (form.constant != 0) {
    variables.push_back({Variable::one, 0});
    values.push_back(form.constant);
  }
  if (!make_sums_of_doubles(values)) {
    return std::nullopt;
  }
  Inequality inequality{{}, is_strict};
  for (std::size_t place = 0; place < values.size(); ++place) {
    for (Rational& rest = values[place]; rest != 0; rest -= inequality.terms.back().coefficient) {
      inequality.terms.push_back({rest.get_d(), variables[place].kind, variables[place].index});
    }
  }
  return inequality;
}

bool is_empty_box(const Domain& domain) {
  return !std::ranges::equal(domain.lower, domain.upper, std::less_equal());
}

bool domain_precedes(const Domain& left, const Domain& right) {
  if (left.lower != right.lower || left.upper != right.upper) {
    return std::tie(left.lower, left.upper) < std::tie(right.lower, right.upper);
  }
  return std::ranges::lexicographical_compare(
      left.half_spaces, right.half_spaces, {},
      [](const HalfSpace& half) { return std::tie(half.normal, half.offset); },
      [](const HalfSpace& half) { return std::tie(half.normal, half.offset); });
}

}  // namespace

std::optional<std::uint32_t> PropertyConstraints::number_of(const LinearForm<Rational>& form,
                                                            bool is_strict) {
  std::optional<Inequality> inequality = inequality_of(form, is_strict);
  if (!inequality) {
    return std::nullopt;
  }
  const auto [entry, is_new] = numbers_.try_emplace(std::move(*inequality), numbers_.size());
  if (!is_new) {
    return entry->second;
  }
  Constraint& constraint = constraints_.emplace_back(Constraint{&entry->first});
  // Outputs come after inputs.
  const auto& [last, coefficient] = *form.coefficients.rbegin();
  if (last.kind == Variable::input && form.coefficients.size() == 1) {
    const Rational reach = -form.constant / abs(coefficient);
    const double rounded = rounded_up(reach);
    constraint.bound = rounded;
    constraint.is_in_alternative = is_strict || std::isinf(rounded) || rounded != reach;
  } else if (last.kind == Variable::input && !is_strict) {
    const std::size_t numbers = form.coefficients.size() + (form.constant != 0 ? 1 : 0);
    constraint.is_half_space = entry->first.terms.size() == numbers;
    constraint.is_in_alternative = !constraint.is_half_space;
  }
  return entry->second;
}

/// Gathers branches by their domains. What all branches share is put into a domain only once.
class PropertyConstraints::Cases {
 public:
  Cases(const std::vector<Constraint>& constraints, const Branch& shared, std::size_t inputs)
      : constraints_(constraints),
        shared_domain_(narrowed(Domain::unbounded(inputs), shared)),
        shared_alternative_(alternative_in(shared)) {}

  void add(const Branch& branch) {
    Branch of_domain;
    std::ranges::copy_if(branch, std::back_inserter(of_domain), [&](std::uint32_t number) {
      return constraints_[number].bound || constraints_[number].is_half_space;
    });
    const auto [known, is_new] = case_by_constraints_.try_emplace(std::move(of_domain));
    if (is_new) {
      known->second = case_of(known->first);
    }
    const Branch own = alternative_in(branch);
    if (!known->second || !alternatives_.emplace(*known->second, own).second) {
      return;
    }
    std::vector<Inequality>& alternative = cases_[*known->second].alternatives.emplace_back();
    for (const Branch* part : {&std::as_const(shared_alternative_), &own}) {
      for (const std::uint32_t number : *part) {
        alternative.push_back(*constraints_[number].inequality);
        spend(sizeof(Inequality) + alternative.back().terms.size() * sizeof(Inequality::Term));
      }
    }
  }

  [[nodiscard]] std::vector<Property::Case> take() && {
    while (!case_by_domain_.empty()) {
      auto entry = case_by_domain_.extract(case_by_domain_.begin());
      cases_[entry.mapped()].domain = std::move(entry.key());
    }
    return std::move(cases_);
  }

 private:
  void spend(std::size_t bytes) {
    constexpr std::size_t most_mebibytes = 256;
    bytes_ += bytes;
    if (bytes_ > most_mebibytes << 20) {
      refuse("its normal form goes above the limit of {} MiB", most_mebibytes);
    }
  }

  [[nodiscard]] Branch alternative_in(Branch branch) const {
    std::erase_if(branch,
                  [&](std::uint32_t number) { return !constraints_[number].is_in_alternative; });
    return branch;
  }

  Domain narrowed(Domain domain, const Branch& branch) {
    for (const std::uint32_t number : branch) {
      const Constraint& constraint = constraints_[number];
      const std::vector<Inequality::Term>& terms = constraint.inequality->terms;
      if (constraint.bound) {
        bound_input(domain, terms[0].index, std::copysign(1, terms[0].coefficient),
                    *constraint.bound);
      } else if (constraint.is_half_space) {
        spend(domain.inputs() * sizeof(double));
        HalfSpace half{std::vector(domain.inputs(), 0.0)};
        for (const auto& [coefficient, variable, index] : terms) {
          if (variable == Variable::input) {
            half.normal[index] = coefficient;
          } else {
            half.offset = -coefficient;
          }
        }
        domain.half_spaces.push_back(std::move(half));
      }
    }
    return domain;
  }

  /// Nothing if the box is empty.
  std::optional<std::size_t> case_of(const Branch& of_domain) {
    spend((2 + shared_domain_.half_spaces.size()) * shared_domain_.inputs() * sizeof(double));
    Domain domain = narrowed(shared_domain_, of_domain);
    if (is_empty_box(domain)) {
      return std::nullopt;
    }
    const auto [entry, is_new] = case_by_domain_.try_emplace(std::move(domain), cases_.size());
    if (is_new) {
      cases_.emplace_back();
    }
    return entry->second;
  }

  const std::vector<Constraint>& constraints_;
  std::size_t bytes_ = 0;
  Domain shared_domain_;
  Branch shared_alternative_;
  std::vector<Property::Case> cases_;  ///< their domains stay in `case_by_domain_` until the end
  std::map<Domain, std::size_t, decltype(&domain_precedes)> case_by_domain_{&domain_precedes};
  std::map<Branch, std::optional<std::size_t>> case_by_constraints_;
  std::set<std::pair<std::size_t, Branch>> alternatives_;
};

std::vector<Property::Case> PropertyConstraints::cases(Conjunction formula,
                                                       std::size_t inputs) const {
  const Branch shared = formula.take_shared();
  const std::size_t count = formula.branches();
  if (count > 1 && formula.constraints() > most_multiplied_constraints) {
    refuse("multiplying out its disjunctions goes above the limit of {} constraints",
           most_multiplied_constraints);
  }
  Cases gathered(constraints_, shared, inputs);
  for (std::size_t number = 0; number < count; ++number) {
    Branch branch = formula.branch(number);
    std::erase_if(branch, [&](std::uint32_t constraint) {
      return std::ranges::binary_search(shared, constraint);
    });
    gathered.add(branch);
  }
  return std::move(gathered).take();
}

}  // namespace dualgraph
