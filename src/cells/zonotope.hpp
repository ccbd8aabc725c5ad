// The image of a box under the first layer, and the two checks that prove something about it: that
// a point is inside, from a preimage, and that a half-space misses it, from its support function.
//
// The coordinates are those of the chart without the box, shifted and scaled so that the image is
// centred and lies in [-1, 1]^n. It is then { G x : x in [-1, 1]^d }, up to a known error. As in a
// chart, column 0 is for the constant: a point has 1 there, and a generator 0.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "arrangement/chart.hpp"
#include "lp/rounded_rows.hpp"

namespace dualgraph {

class Zonotope {
 public:
  /// With more there are too many cells to list, unless most neurons keep their sign.
  static constexpr std::size_t most_dimensions = 48;
  /// A proved point is the centre of a cube of this radius that is all inside.
  static constexpr double clearance = 0x1p-36;
  /// The generators are shortened by this share, which leaves room for that cube.
  static constexpr double shrinkage = 0x1p-20;
  /// The inputs are padded to a multiple of this.
  static constexpr std::size_t input_block = 4 * simd::float_lanes;

  /// A face of the box: each input is at -1 or 1, or it is free and counts as 0.
  class Face {
   public:
    Face() = default;
    /// The corner at which every input is 1.
    explicit Face(const Zonotope& zonotope);

    [[nodiscard]] std::span<const float> signs() const { return signs_; }
    /// G times the signs. It never drifts, since sums of generators are exact.
    [[nodiscard]] std::span<const double> image() const { return image_; }
    void set(const Zonotope& zonotope, std::size_t input, float sign) {
      simd::add_scaled(image_, sign - signs_[input], zonotope.generator(input));
      signs_[input] = sign;
    }

   private:
    simd::Array<float> signs_;
    simd::Array<double> image_;
  };

  /// The value of an input that a face leaves free.
  struct FreeInput {
    std::size_t input;
    double value;
  };

  static bool may_handle(const Network& network, const Chart& box);
  /// `box` is a chart that `may_handle` accepts, and `outer` that of the same inputs without
  /// bounds. Gives nothing if the image is nearly flat, or its size is extreme.
  static std::optional<Zonotope> make(const Chart& box, const Chart& outer);

  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  /// The padded lengths of a point and of a preimage.
  [[nodiscard]] std::size_t stride() const { return centre_.size(); }
  [[nodiscard]] std::size_t input_stride() const { return input_stride_; }
  [[nodiscard]] std::span<const double> generator(std::size_t input) const {
    return {&generators_[input * stride()], stride()};
  }
  /// Where the chart's coordinate is 0.
  [[nodiscard]] double origin(std::size_t column) const {
    return -centre_[column] / scale_[column];
  }

  /// Rewrites a function of the chart's coordinates as a positive multiple in these, whose entries
  /// sum to at most 1 in size. Returns a bound on its error anywhere in [-1, 1]^n.
  [[nodiscard]] double convert(RoundedRow row, std::span<double> converted) const;

  /// Finds the image of a point of a face, and whether that is proved to be inside.
  [[nodiscard]] bool prove_point(const Face& face, std::span<const FreeInput> free_inputs,
                                 std::span<double> point) const;
  /// Whether an affine function is proved to be negative all over the zonotope.
  [[nodiscard]] bool is_negative(std::span<const double> row) const;

  /// In single precision, the slopes of a function along one block of inputs.
  using Slopes = std::array<simd::Floats, input_block / simd::float_lanes>;
  [[nodiscard]] [[gnu::always_inline]] Slopes slopes(const float* row, std::size_t first) const {
    Slopes sums{};
    const float* entries = &blocks_[first * dimension_];
    for (std::size_t column = 1; column <= dimension_; ++column) {
      for (simd::Floats& sum : sums) {
        sum += row[column] * simd::load(entries);
        entries += simd::float_lanes;
      }
    }
    return sums;
  }

 private:
  Zonotope(std::size_t dimension, std::size_t inputs);
  bool set_coordinate(std::size_t column, RoundedRow on_box, Rounded factor);
  [[nodiscard]] bool is_thick() const;

  std::size_t dimension_;
  std::size_t input_stride_;
  simd::Array<double> centre_;  ///< the chart's coordinate is this plus `scale_` times ours
  simd::Array<double> scale_;
  simd::Array<double> generators_;  ///< G, shrunk, by columns
  simd::Array<float> blocks_;       ///< the same by blocks of inputs, and in each by rows
  double error_ = 0;                ///< of any coordinate of the image of any input
};

}  // namespace dualgraph
