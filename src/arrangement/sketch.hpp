// A linear sketch of an affine function: three fixed combinations of its coefficients. If sketches
// are linearly independent then so are their functions, and that takes constant time to prove.
#pragma once

#include <array>
#include <cmath>

#include "arrangement/chart.hpp"
#include "arrangement/rounded_maps.hpp"

namespace dualgraph {

using Sketch = std::array<Rounded, 3>;

Sketch sketch_of(RoundedRow row);

/// Makes many sketches in one chart, whatever the sizes of its box and of the functions.
class Sketcher {
 public:
  explicit Sketcher(const Chart& chart);

  /// The sketch of some positive multiple of the row.
  [[nodiscard]] Sketch of(RoundedRow row) const;

 private:
  std::vector<double> factors_;  ///< three for each column
};

inline bool are_proved_independent(const Sketch& first, const Sketch& second) {
  return is_proved_regular(first[0], first[1], second[0], second[1]);
}

/// Two sketches, for tests against many others.
class SketchedPair {
 public:
  SketchedPair(const Sketch& first, const Sketch& second);

  [[nodiscard]] bool is_proved_independent_of(const Sketch& third) const {
    double determinant = 0;
    double error = error_floor;
    for (std::size_t part = 0; part < third.size(); ++part) {
      const auto [value, doubt] = minors_[part];
      determinant += value * third[part].value;
      error += doubt * std::abs(third[part].value) + (std::abs(value) + doubt) * third[part].error;
    }
    // Twice the error covers its own rounding.
    return std::isfinite(determinant) && std::abs(determinant) > 2 * error;
  }

 private:
  Sketch minors_;  ///< their errors include their share of the determinant's rounding
};

/// A pseudo-random number from 1 to 2 that depends on its argument alone.
double irregular_factor(std::size_t number);

}  // namespace dualgraph
