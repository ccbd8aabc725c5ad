#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace dualgraph {

/// normal . x <= offset
struct HalfSpace {
  std::vector<double> normal;
  double offset = 0;

  bool operator==(const HalfSpace&) const = default;
};

/// The inputs that count: a box, cut by half-spaces. A bound may be infinite. Equal bounds fix an
/// input, and dimensions are then counted without it.
struct Domain {
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<HalfSpace> half_spaces;

  static Domain unbounded(std::size_t inputs);
  static Domain cube(std::size_t inputs, double lower, double upper);

  [[nodiscard]] std::size_t inputs() const { return lower.size(); }
  [[nodiscard]] bool is_fixed(std::size_t input) const { return lower[input] == upper[input]; }
  /// Those that are not fixed, ascending.
  [[nodiscard]] std::vector<std::size_t> varying_inputs() const;
  [[nodiscard]] std::size_t dimension() const { return varying_inputs().size(); }
  bool operator==(const Domain&) const = default;
};

/// Reads "LO:HI" for every input, or "LO:HI,LO:HI,..." for each. Throws InputError.
Domain parse_box(std::string_view text, std::size_t inputs);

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

/// One short line for people.
std::string describe(const Domain& domain);

}  // namespace dualgraph
