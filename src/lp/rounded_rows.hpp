// Affine functions in doubles, with a proved bound on the error of each coefficient.
#pragma once

#include <algorithm>
#include <span>

#include "core/rounded.hpp"
#include "lp/exact_rows.hpp"

namespace dualgraph {

/// An affine function: the constant, the coefficients, and zeros up to a whole number of vectors.
struct RoundedRow {
  std::span<const double> values;
  std::span<const double> errors;

  Rounded operator[](std::size_t column) const { return {values[column], errors[column]}; }
  /// The row without its constant. It is no longer a whole number of vectors.
  [[nodiscard]] RoundedRow slopes() const { return {values.subspan(1), errors.subspan(1)}; }

  [[nodiscard]] bool is_proved_nonzero() const {
    for (std::size_t column = 0; column < values.size(); ++column) {
      if ((*this)[column].is_proved_nonzero()) {
        return true;
      }
    }
    return false;
  }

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
  explicit RoundedRows(const ExactRows& exact) : RoundedRows(exact.size(), exact.columns) {
    for (std::size_t index = 0; index < size_; ++index) {
      for (std::size_t column = 0; column < exact.columns; ++column) {
        set(index, column, rounded_quotient(exact.row(index)[column], exact.denominator));
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] RoundedRow row(std::size_t index) const {
    return {{data(index), stride_}, {data(index) + stride_, stride_}};
  }
  void set(std::size_t index, std::size_t column, Rounded entry) {
    data(index)[column] = entry.value;
    data(index)[stride_ + column] = entry.error;
  }
  /// A row's values, followed by its errors. Rows are allocated in groups of simd::lanes.
  [[nodiscard]] double* data(std::size_t index) { return &data_[index * 2 * stride_]; }
  [[nodiscard]] const double* data(std::size_t index) const { return &data_[index * 2 * stride_]; }

 private:
  std::size_t size_ = 0;
  std::size_t stride_ = 0;
  simd::Array<double> data_;
};

}  // namespace dualgraph
