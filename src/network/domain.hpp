#pragma once

#include <cstddef>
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

/// With every input unbounded that is not fixed.
Domain without_box(Domain domain);

}  // namespace dualgraph
