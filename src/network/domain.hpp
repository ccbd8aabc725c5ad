#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dualgraph/domain.hpp"

namespace dualgraph {

/// Reads "LO:HI" for every input, or "LO:HI,LO:HI,..." for each. Throws InputError.
Domain parse_box(std::string_view text, std::size_t inputs);
/// A box of one interval stands for all inputs. Throws InputError if it does not fit them.
Domain box_for(Domain box, std::size_t inputs);

/// Adds coefficient * x[input] <= offset to the box, and returns true, if a double is that bound.
bool bound_input(Domain& domain, std::size_t input, double coefficient, double offset);

/// Adds a half-space: to the box where that is exact. Throws InputError if it holds nowhere.
void cut(Domain& domain, HalfSpace half);

/// Of two domains with the same inputs.
Domain intersection(Domain domain, const Domain& other);

/// Throws InputError if the box is empty, or if the domain does not fit that many inputs.
void check_domain(const Domain& domain, std::size_t inputs);

bool has_finite_box(const Domain& domain);

/// Whether a point of the box is finite, and rounding leaves no doubt that it meets the
/// half-spaces.
bool is_well_inside(std::span<const double> point, const Domain& domain);

/// A point of the inputs that vary, with the fixed ones put back.
template <class Number>
std::vector<Number> with_fixed_inputs(const Domain& domain, std::span<const Number> point) {
  std::vector<Number> inputs(domain.inputs());
  auto next = point.begin();
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    inputs[input] = domain.is_fixed(input) ? Number(domain.lower[input]) : *next++;
  }
  return inputs;
}

/// With every input unbounded that is not fixed.
Domain without_box(Domain domain);

}  // namespace dualgraph
