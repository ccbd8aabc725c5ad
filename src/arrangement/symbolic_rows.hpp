// Values as affine functions of symbols, each of which lies in [0, 1], and bounds on them.
//
// The first symbols are coordinates. Each later one stands for a rectifier of earlier ones, and
// lies between two lines. To bound a function, these lines are substituted back until only the
// coordinates are left. This is CROWN, from Zhang, Weng, Chen, Hsieh and Daniel, "Efficient Neural
// Network Robustness Certification with General Activation Functions", NeurIPS, 2018. The lines are
// the triangle of Ehlers, "Formal Verification of Piece-Wise Linear Feed-Forward Neural Networks",
// ATVA, 2017.
#pragma once

#include <span>
#include <vector>

#include "lp/cube_program.hpp"
#include "network/linear_map.hpp"

namespace dualgraph {

/// Each row is a constant and a slope for each symbol.
///
/// A row's doubt bounds its distance from the true value, plus what rounding can add in any one sum
/// that it is a term of. So the error of such a sum is at most the weighted sum of the doubts. A
/// doubt of 0 marks an exact zero, and after an overflow it is not finite.
class SymbolicRows {
 public:
  /// Rows are padded to a multiple of this.
  static constexpr std::size_t block = 2 * simd::lanes;

  /// All rows become exact zeros.
  void reset(std::size_t rows, std::size_t columns);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::span<double> row(std::size_t index) {
    return {&values_[index * width_], width_};
  }
  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return {&values_[index * width_], width_};
  }
  [[nodiscard]] double doubt(std::size_t index) const { return doubts_[index]; }

  // A row is built by these, and then sealed. The source must be no wider.
  void add(std::size_t index, double factor, const SymbolicRows& source, std::size_t from);
  void add(std::size_t index, std::size_t column, double value, double error);
  /// Rows that are not `wanted` may be left as they are.
  void add_image(const LinearMap& map, const SymbolicRows& source,
                 std::span<const std::uint32_t> wanted);
  void divide(std::span<const double> divisors);
  /// `rounding` bounds the relative error of any sum. Returns false after an overflow.
  bool seal(double rounding);

  /// The range of a row, by interval arithmetic.
  [[nodiscard]] lp::Bounds range(std::size_t index) const;

 private:
  void add_dense_image(const DenseMap& map, const SymbolicRows& source,
                       std::span<const std::uint32_t> wanted);

  std::size_t size_ = 0;
  std::size_t width_ = 0;
  simd::Array<double> values_;
  simd::Array<double> doubts_;
  std::vector<std::uint32_t> nonzero_;  ///< rows of a source; kept to save allocations
};

class Symbols {
 public:
  /// Some points side by side: the value of one symbol, or of one row, at each.
  using Batch = std::array<double, SymbolicRows::block>;

  /// A row, by its number, and an enclosure of it.
  struct Enclosure {
    std::size_t row;
    lp::Bounds range;
  };

  /// `rounding` is as in `SymbolicRows::seal`.
  explicit Symbols(double rounding) : rounding_(rounding) {}

  /// Leaves only that many coordinates.
  void restart(std::size_t coordinates);
  /// Confines them to the convex hull of some points of the cube, which lie back to back.
  void set_corners(std::span<const Rounded> coordinates);
  [[nodiscard]] std::size_t coordinates() const { return coordinates_; }
  /// One for the constant, and one for each symbol.
  [[nodiscard]] std::size_t columns() const { return 1 + coordinates_ + lines_.size(); }
  [[nodiscard]] std::size_t rectifiers() const { return lines_.size(); }

  /// Adds a symbol for the positive part of each of these rows, divided by the upper end of its
  /// range. The ranges must have 0 inside.
  void add_rectifiers(const SymbolicRows& rows, std::span<const Enclosure> arguments);

  /// Adds symbols of which nothing is known but their range.
  void add_unknowns(std::size_t count);

  /// Narrows the enclosures. The coordinates lie in `cell`, if there is one. That program is
  /// skipped for a row whose sign is already proved.
  void narrow(const SymbolicRows& rows, std::span<Enclosure> enclosures, lp::CubeProgram* cell);
  /// For each row, a constant and a slope for each coordinate: a function that is nowhere above it.
  std::vector<Rounded> floors(const SymbolicRows& rows);

  /// Adds the two lines of each rectifier to a program over all symbols.
  void add_triangles(lp::CubeProgram& program) const;

  // The rest is not proved, and serves to choose where to look.

  /// By coordinate: the slope of a row's upper bound, and how much of the bound's slack is due to
  /// that coordinate's range.
  struct Slack {
    std::vector<double> slopes;
    std::vector<double> blame;
  };
  [[nodiscard]] Slack slack_of(std::span<const double> row) const;

  /// Appends the other symbols to the constant and the coordinates of some points.
  void complete(std::vector<Batch>& points) const;
  [[nodiscard]] static Batch value_at(std::span<const double> row, std::span<const Batch> points);

 private:
  /// With z for its argument, a symbol is at least `below` z, and at most `slope` z + `intercept`.
  struct Lines {
    double below;
    double slope;
    double intercept;
  };

  /// Rectifiers whose arguments depend only on the columns before the first of them.
  struct Group {
    std::size_t first_column = 0;
    SymbolicRows arguments;
  };

  [[nodiscard]] std::span<const Group> groups() const { return {groups_.data(), group_count_}; }
  [[nodiscard]] const Lines& lines_at(std::size_t column) const {
    return lines_[column - 1 - coordinates_];
  }
  Group& add_group(std::size_t count);
  Batch load(const SymbolicRows& rows, std::span<const Enclosure> enclosures);
  Batch substitute_back(std::size_t columns, Batch& errors);
  void lower_to_corners(Batch& highest) const;

  double rounding_;
  std::size_t coordinates_ = 0;
  std::vector<double> corners_;
  double corner_error_ = 0;  ///< at least that of any of their coordinates
  std::vector<Lines> lines_;
  std::vector<Group> groups_;  ///< those after `group_count_` are kept to save allocations
  std::size_t group_count_ = 0;
  simd::Array<Batch> weights_;  ///< by column, of the functions that are being bounded
  simd::Array<Batch> factors_;
  std::vector<double> function_;
};

}  // namespace dualgraph
