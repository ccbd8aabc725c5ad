// The nodes of a network as affine functions of a chart's coordinates, in doubles, with a proved
// bound on the error of each coefficient.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/rounded.hpp"
#include "core/sign_vector.hpp"
#include "geometry/exact_maps.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// An affine function: the constant, the coefficients, and zeros up to a whole number of vectors.
struct RoundedRow {
  std::span<const double> values;
  std::span<const double> errors;

  Rounded operator[](std::size_t column) const { return {values[column], errors[column]}; }
  [[nodiscard]] bool is_exact_zero() const {
    const auto is_zero = [](double number) { return number == 0; };
    return std::ranges::all_of(values, is_zero) && std::ranges::all_of(errors, is_zero);
  }
};

class RoundedRows {
 public:
  RoundedRows() = default;
  RoundedRows(std::size_t rows, std::size_t columns)
      : size_(rows), stride_(simd::padded(columns)), data_(simd::padded(rows) * 2 * stride_) {}
  explicit RoundedRows(const ExactRows& exact);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] RoundedRow row(std::size_t index) const {
    return {{data(index), stride_}, {data(index) + stride_, stride_}};
  }
  void set(std::size_t index, std::size_t column, Rounded entry) {
    data(index)[column] = entry.value;
    data(index)[stride_ + column] = entry.error;
  }
  /// A row's values, which its errors follow. Rows are allocated in groups of simd::lanes.
  [[nodiscard]] double* data(std::size_t index) { return &data_[index * 2 * stride_]; }
  [[nodiscard]] const double* data(std::size_t index) const { return &data_[index * 2 * stride_]; }

 private:
  std::size_t size_ = 0;
  std::size_t stride_ = 0;
  simd::Array<double> data_;
};

class RoundedMaps {
 public:
  RoundedMaps(const Network& network, std::size_t columns);

  /// Computes a node from its sources, which must be up to date. `signs` is read for a rectifier.
  void evaluate(std::size_t node, SignView signs);

  [[nodiscard]] RoundedRows& rows(std::size_t node) { return nodes_[node].rows; }

 private:
  struct State {
    RoundedRows rows;
    double relative_error = 0;
    /// By term, in the order in which they are read; see `interleave`.
    std::vector<std::vector<double>> packed_weights;
  };

  void prepare(const Node& node, State& state);
  void evaluate_affine(const Affine& affine, State& state);

  const Network& network_;
  std::size_t columns_;
  std::vector<State> nodes_;
  RoundedRows operands_;
  std::vector<std::uint8_t> is_nonzero_;  ///< by operand
  std::vector<std::uint32_t> nonzero_operands_;
};

}  // namespace dualgraph
