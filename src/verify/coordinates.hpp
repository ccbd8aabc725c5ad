#pragma once

#include <vector>

#include "network/domain.hpp"
#include "verify/integer_network.hpp"
#include "verify/margin_simplex.hpp"

namespace dualgraph::verification {

/// One variable for each input that varies and is needed, shifted and scaled to a standard range.
struct Coordinates {
  Coordinates(IntegerNetwork& network, const Domain& domain);

  std::vector<Range> ranges;
  Forms inputs;                   ///< as functions of the coordinates
  std::vector<Form> half_spaces;  ///< the domain's, likewise

 private:
  void choose(const Domain& domain, const std::vector<bool>& is_needed);
  [[nodiscard]] std::vector<bool> needed_inputs(IntegerNetwork& network,
                                                const Domain& domain) const;
};

bool is_non_zero(const Integer& value);
bool is_constant(const Form& form);
/// Divides out the common factor, so that equal half-spaces have equal forms.
Form primitive(Form form, bool negate);
/// A positive multiple of offset - normal . x.
Form slack_of(const HalfSpace& half, const Forms& inputs);

}  // namespace dualgraph::verification
