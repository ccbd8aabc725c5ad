// Shapes, arrays of numbers, and the rearrangements of both.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace dualgraph {

using Shape = std::vector<std::size_t>;

struct Array {
  Shape shape;
  std::vector<double> values;  ///< row-major

  bool operator==(const Array&) const = default;
};

inline constexpr std::size_t most_array_values = std::size_t{1} << 31;
/// For one array of weights.
inline constexpr std::size_t most_tensor_values = std::size_t{1} << 27;
/// For one tensor that a network computes. A file needs no more bytes to ask for a larger one.
inline constexpr std::size_t most_computed_values = std::size_t{1} << 23;

std::size_t size_of(const Shape& shape);

/// The number of values in a shape that a file claims. Throws InputError above the limit.
std::size_t checked_size(const Shape& shape, std::size_t limit = most_array_values);

/// Such as "[3, 4]".
std::string describe(const Shape& shape);

/// For each value of a new tensor, its place in an old one.
struct Selection {
  static constexpr std::size_t zero = std::numeric_limits<std::size_t>::max();

  Shape shape;
  std::vector<std::size_t> places;  ///< `zero` stands for the value 0
};

/// `count` positions from `first` on.
std::vector<std::size_t> positions(std::size_t count, std::size_t first = 0);

// The functions below throw InputError if their arguments do not fit.

/// Axis i of the result is axis `order[i]` of `shape`.
Selection transposition(const Shape& shape, std::span<const std::size_t> order);
/// Takes the listed positions along one axis: a slice, or with `Selection::zero` a padding.
Selection along_axis(const Shape& shape, std::size_t axis, std::span<const std::size_t> taken);
/// Repeats values by NumPy's rules.
Selection broadcasting(const Shape& shape, const Shape& target);
Shape common_shape(const Shape& first, const Shape& second);

/// The shape of parts that are joined along an axis, and where each part's values go.
struct Concatenation {
  Concatenation(std::span<const Shape> parts, std::size_t joined_axis);
  /// `Selection::zero` where the other parts are.
  [[nodiscard]] Selection of_part(std::size_t part) const;

  Shape shape;
  std::size_t axis;
  std::vector<std::size_t> starts{0};
};

Array selected(const Array& array, const Selection& selection);

}  // namespace dualgraph
