// Whether a region goes on for ever, decided from its recession cone: the directions that none of
// its constraints oppose. See Rockafellar, "Convex Analysis", Princeton University Press, 1970,
// section 8.
//
// In the chart's orthant that cone is { y >= 0 : A y >= 0 }. The region holds balls of any size if
// the cone has an interior. By Ville's theorem of the alternative, the cone is only the origin if
// some l > 0 has A^T l < 0, which is the same question about another cone.
#include <algorithm>

#include "region/measures/measures.hpp"

namespace dualgraph {
namespace {

/// A cone looks the same at every scale, so its points may as well be far from its facets.
constexpr double cone_margin = 1;

/// Makes a row the coordinate in place of a free column, if any row depends on that.
void eliminate_free_column(ExactRows& slopes, std::size_t column) {
  for (std::size_t row = 0; row < slopes.size(); ++row) {
    if (sgn(slopes.row(row)[column]) != 0) {
      exchange_variable(slopes, row, column);
      std::ranges::fill(slopes.row(row), 0);
      return;
    }
  }
}

class RecessionCone {
 public:
  explicit RecessionCone(RegionPolyhedron& region) : region_(region), rows_(region.in_orthant()) {
    for (std::size_t column = 1; column < rows_.chart.columns(); ++column) {
      if (!rows_.chart.coordinates[column].is_bounded()) {
        columns_.push_back(column);
        free_variables_ += is_negative_part(columns_.size()) ? 1 : 0;
      }
    }
    numbers_.reserve(rows_.size());
    slopes_.reserve(rows_.size() * width());
    for (std::size_t number = 0; number < rows_.size(); ++number) {
      const RoundedRow row = rows_.rounded(number);
      if (std::ranges::all_of(columns_, [&](std::size_t at) { return row[at].is_exact_zero(); })) {
        continue;
      }
      numbers_.push_back(number);
      slopes_.emplace_back();
      for (const std::size_t column : columns_) {
        slopes_.push_back(orientation(number, column) > 0 ? row[column] : -row[column]);
      }
    }
  }

  /// The dimension of the space in which the chart sees the cone.
  [[nodiscard]] std::size_t dimension() const { return columns_.size() - free_variables_; }

  bool has_interior() {
    ExactRows exact;
    lp::System system(std::vector<lp::Bounds>(columns_.size()), [&] {
      exact = exact_slopes();
      for (std::size_t row = 0; row < exact.size(); ++row) {
        exact.row(row)[0] = is_zero(exact.row(row)) ? 1 : 0;  // It opposes no direction.
      }
      return lp::positive_rows(exact);
    });
    for (std::size_t row = 0; row < numbers_.size(); ++row) {
      system.add(std::span(slopes_).subspan(row * width(), width()));
    }
    return system.has_interior(cone_margin);
  }

  bool is_only_the_origin() {
    const std::vector<lp::Bounds> multipliers(numbers_.size());
    if (free_variables_ > 0) {
      return lp::System(multipliers, exact_alternative()).has_interior(cone_margin);
    }
    // An exact row of A is some multiple of the rounded one, which only rescales its multiplier.
    ExactRows exact;
    lp::System system(multipliers, [&] { return lp::positive_rows(exact = exact_alternative()); });
    std::vector<Rounded> transposed(1 + numbers_.size());
    for (std::size_t column = 1; column < width(); ++column) {
      for (std::size_t row = 0; row < numbers_.size(); ++row) {
        transposed[1 + row] = -slopes_[row * width() + column];
      }
      system.add(transposed);
    }
    return system.has_interior(cone_margin);
  }

 private:
  [[nodiscard]] std::size_t width() const { return 1 + columns_.size(); }
  /// For a column of the slopes.
  [[nodiscard]] bool is_negative_part(std::size_t column) const {
    return rows_.chart.coordinates[columns_[column - 1]].is_negative_part;
  }
  [[nodiscard]] int orientation(std::size_t number, std::size_t column) const {
    return region_.sign_of(number) * region_.sign_of(rows_.chart.coordinates[column].neuron);
  }

  ExactRows exact_slopes() {
    ExactRows slopes{{}, width()};
    for (const std::size_t number : numbers_) {
      const std::span<const Integer> row = rows_.exact(number);
      slopes.numerators.emplace_back(0);
      for (const std::size_t column : columns_) {
        slopes.numerators.emplace_back(orientation(number, column) * row[column]);
      }
    }
    return slopes;
  }

  /// The rows of -A^T, after each free variable has given way to a row of A. One that cannot is a
  /// line in the cone, and leaves a row of zeros, which no l makes positive.
  ExactRows exact_alternative() {
    ExactRows slopes = exact_slopes();
    for (std::size_t column = 1; column < width(); ++column) {
      if (is_negative_part(column)) {
        eliminate_free_column(slopes, column - 1);
      }
    }
    ExactRows transposed{{}, 1 + slopes.size()};
    for (std::size_t column = 1; column < width(); ++column) {
      if (!is_negative_part(column)) {
        transposed.numerators.emplace_back(0);
        for (std::size_t row = 0; row < slopes.size(); ++row) {
          transposed.numerators.emplace_back(-slopes.row(row)[column]);
        }
      }
    }
    return transposed;
  }

  RegionPolyhedron& region_;
  BoundingRows& rows_;
  std::vector<std::size_t> columns_;  ///< of the chart, those without an upper bound
  std::vector<std::size_t> numbers_;  ///< of the bounding rows, those that may depend on them
  std::vector<Rounded> slopes_;       ///< the rows of A, each after a constant of 0
  std::size_t free_variables_ = 0;
};

}  // namespace

Extent extent_of(RegionPolyhedron& region) {
  const std::size_t open_inputs =
      region.box().size() - std::ranges::count_if(region.box(), &lp::Bounds::is_finite);
  if (open_inputs == 0) {
    return Extent::bounded;
  }
  RecessionCone cone(region);
  if (open_inputs == region.box().size() && cone.has_interior()) {
    return Extent::wide;
  }
  return cone.dimension() == open_inputs && cone.is_only_the_origin() ? Extent::bounded
                                                                      : Extent::unbounded;
}

}  // namespace dualgraph
