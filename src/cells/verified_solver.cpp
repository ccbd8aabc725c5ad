// If R is nearly the inverse of A, the error d of a solution x of A x = b satisfies
// |d| <= z + C |d|, where z = |R| |A x - b| and C = |I - R A|. So any e with z + C e < e bounds it.
// See Rump, "Verification methods: rigorous results using floating-point arithmetic", Acta Numerica
// 19, 2010, section 10.
#include "cells/verified_solver.hpp"

#include <bit>
#include <cmath>

namespace dualgraph {
namespace {

constexpr std::size_t line_size = HomogeneousPoint::most_coordinates;

struct Line {
  simd::Doubles low{};
  simd::Doubles high{};

  static Line of(std::span<const double> entries) {
    return {simd::load(entries.data()),
            entries.size() > simd::lanes ? simd::load(&entries[simd::lanes]) : simd::Doubles{}};
  }
  static Line unit(std::size_t index) {
    HomogeneousPoint::Line entries{};
    entries[index] = 1;
    return of(entries);
  }
  double operator[](std::size_t at) const {
    return at < simd::lanes ? low[at] : high[at - simd::lanes];
  }
  Line operator+(const Line& other) const { return {low + other.low, high + other.high}; }
  Line operator+(double term) const { return {low + term, high + term}; }
  Line operator*(double factor) const { return {low * factor, high * factor}; }
  [[nodiscard]] double dot(const Line& other) const {
    return simd::sum(low * other.low + high * other.high);
  }
  [[nodiscard]] Line abs() const { return {simd::abs(low), simd::abs(high)}; }
  [[nodiscard]] bool is_below(const Line& other) const {
    return !simd::any(~((low < other.low) & (high < other.high)));
  }
};

/// A square system, and by Gauss-Jordan elimination its approximate inverse.
class SquareSystem {
 public:
  explicit SquareSystem(std::size_t size) : size_(size) {
    for (std::size_t index = 0; index < size; ++index) {
      inverse_[index] = Line::unit(index);
    }
  }

  [[nodiscard]] std::size_t missing() const { return size_ - count_; }

  /// Leaves the row out unless more than the share `least` of it is independent of the others.
  void add(const Line& row, const Line& errors, double least) {
    std::array<double, line_size> factors{};
    std::size_t best = count_;
    for (std::size_t index = 0; index < size_; ++index) {
      factors[index] = row.dot(inverse_[index]);
      best = index > count_ && std::abs(factors[index]) > std::abs(factors[best]) ? index : best;
    }
    if (!(std::abs(factors[best]) > least * row.abs().dot(inverse_[best].abs()))) {
      return;
    }
    const Line pivot = inverse_[best] * (1 / factors[best]);
    inverse_[best] = inverse_[count_];
    factors[best] = factors[count_];
    for (std::size_t index = 0; index < size_; ++index) {
      inverse_[index] = inverse_[index] + pivot * -factors[index];
    }
    inverse_[count_] = pivot;
    rows_[count_] = row;
    slacks_[count_++] = errors + row.abs() * sum_error(line_size);
  }

  /// For a right-hand side of 1 in the first row, and 0 in the others.
  [[nodiscard]] const Line& solution() const { return inverse_[0]; }

  // The floors outweigh any underflow, and the quarter to spare any rounding of the bounds.
  [[nodiscard]] std::optional<Line> error_bounds() const {
    Line direct;
    std::array<Line, line_size> defect;  // C, by columns
    for (std::size_t column = 0; column < size_; ++column) {
      const double residual = std::abs(rows_[column].dot(solution()) - (column == 0 ? 1 : 0));
      direct = direct + inverse_[column].abs() *
                            (residual + slacks_[column].dot(solution().abs()) + error_floor);
      Line product;
      for (std::size_t row = 0; row < size_; ++row) {
        product = product + inverse_[row] * rows_[row][column];
        defect[column] = defect[column] + inverse_[row].abs() * slacks_[row][column];
      }
      defect[column] = defect[column] + (product + Line::unit(column) * -1).abs();
    }
    const auto image = [&](const Line& bounds) {
      Line sum = direct + error_floor;
      for (std::size_t column = 0; column < size_; ++column) {
        sum = sum + defect[column] * bounds[column];
      }
      return sum;
    };
    const Line bounds = image(direct + error_floor) * 2;
    const bool is_proved =
        (image(bounds) * 1.25).is_below(bounds) && bounds.is_below(Line{} + 1 / error_floor);
    return is_proved ? std::optional(bounds) : std::nullopt;
  }

 private:
  std::size_t size_;
  std::size_t count_ = 0;
  std::array<Line, line_size> rows_;
  std::array<Line, line_size>
      slacks_;  ///< these bound a row's errors and its share of the rounding
  std::array<Line, line_size> inverse_;  ///< by columns
};

/// Finds the coordinates that are exact zeros by the planes' own zeros. A plane with just one
/// coefficient makes that coordinate zero, and planes that all ignore a coordinate meet on its
/// axis.
void set_exact_zeros(std::span<const RoundedRow> planes, std::size_t coordinates,
                     HomogeneousPoint& point) {
  const unsigned all = (1U << coordinates) - 1;
  unsigned zeros = 0;
  unsigned ignored = all;
  for (const RoundedRow plane : planes) {
    unsigned used = 0;
    for (std::size_t index = 0; index < coordinates; ++index) {
      used |= (plane[index].is_exact_zero() ? 0U : 1U) << index;
    }
    zeros |=
        std::has_single_bit(used) && plane[std::countr_zero(used)].is_proved_nonzero() ? used : 0;
    ignored &= ~used;
  }
  for (zeros = ignored != 0 ? all & ~ignored : zeros; zeros != 0; zeros &= zeros - 1) {
    point.values[std::countr_zero(zeros)] = point.errors[std::countr_zero(zeros)] = 0;
  }
}

}  // namespace

DUALGRAPH_KERNEL std::optional<HomogeneousPoint> solve_verified(std::span<const RoundedRow> planes,
                                                                const HomogeneousPoint::Line& slice,
                                                                std::size_t coordinates) {
  SquareSystem system(coordinates);
  system.add(Line::of(slice), {}, 0);
  for (std::size_t index = 0; index < planes.size() && system.missing() > 0; ++index) {
    const bool can_spare = planes.size() - index > system.missing();
    system.add(Line::of(planes[index].values), Line::of(planes[index].errors),
               can_spare ? 0x1p-16 : 0);
  }
  const std::optional<Line> errors = system.missing() == 0 ? system.error_bounds() : std::nullopt;
  if (!errors) {
    return std::nullopt;
  }
  HomogeneousPoint point;
  for (std::size_t index = 0; index < coordinates; ++index) {
    point.values[index] = system.solution()[index];
    point.errors[index] = (*errors)[index];
  }
  set_exact_zeros(planes, coordinates, point);
  return point;
}

}  // namespace dualgraph
