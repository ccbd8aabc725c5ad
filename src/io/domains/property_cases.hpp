// From exact constraints, and a formula over their numbers, to the cases of a Property.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/exact.hpp"
#include "dualgraph/property.hpp"
#include "io/domains/branches.hpp"
#include "io/domains/vnnlib_terms.hpp"

namespace dualgraph {

class PropertyConstraints {
 public:
  /// The number of the constraint form <= 0, or form < 0. The form has coefficients, and none is 0.
  /// Returns nothing if no multiple of it can be written as sums of doubles.
  std::optional<std::uint32_t> number_of(const LinearForm<Rational>& form, bool is_strict);

  /// Throws InputError if the cases would be too large.
  [[nodiscard]] std::vector<Property::Case> cases(Conjunction formula, std::size_t inputs) const;

 private:
  struct Constraint {
    const Inequality* inequality = nullptr;
    std::optional<double> bound = {};  ///< on one input, or on its negative; rounded up
    bool is_half_space = false;
    bool is_in_alternative = true;  ///< since a domain does not express it exactly
  };

  class Cases;

  std::map<Inequality, std::uint32_t> numbers_;
  std::vector<Constraint> constraints_;
};

}  // namespace dualgraph
