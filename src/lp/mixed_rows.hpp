// A matrix with both sparse and dense rows, as convolutions, dense layers and a box give them.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <algorithm>
#include <span>
#include <vector>

namespace dualgraph::lp {

class MixedRows {
 public:
  /// `row_at(index)` gives a span of that many columns, which is valid until the next call.
  template <class RowAt>
  MixedRows(Eigen::Index rows, Eigen::Index columns, const RowAt& row_at) : sparse_(rows, columns) {
    std::vector<double> dense;
    for (Eigen::Index index = 0; index < rows; ++index) {
      const std::span<const double> row = row_at(index);
      sparse_.startVec(index);
      if (std::ranges::count(row, 0.0) < columns * 3 / 4) {
        dense_rows_.push_back(index);
        dense.insert(dense.end(), row.begin(), row.end());
        continue;
      }
      for (Eigen::Index column = 0; column < columns; ++column) {
        if (row[column] != 0) {
          sparse_.insertBack(index, column) = row[column];
        }
      }
    }
    sparse_.finalize();
    dense_ = Eigen::Map<Eigen::MatrixXd>(dense.data(), columns, std::ssize(dense_rows_));
  }

  [[nodiscard]] Eigen::Index rows() const { return sparse_.rows(); }
  [[nodiscard]] Eigen::Index columns() const { return sparse_.cols(); }

  [[nodiscard]] Eigen::VectorXd times(const Eigen::VectorXd& point) const {
    Eigen::VectorXd values = sparse_ * point;
    values(dense_rows_) = dense_.transpose() * point;
    return values;
  }

  [[nodiscard]] Eigen::VectorXd combination(const Eigen::VectorXd& weights) const {
    return sparse_.transpose() * weights + dense_ * Eigen::VectorXd(weights(dense_rows_));
  }

  /// The lower half of the sum of the rows' outer products, times these weights.
  [[nodiscard]] Eigen::MatrixXd outer_products(const Eigen::VectorXd& weights) const {
    Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(columns(), columns());
    for (Eigen::Index row = 0; row < rows(); ++row) {
      for (Sparse::InnerIterator left(sparse_, row); left; ++left) {
        for (Sparse::InnerIterator right = left; right; ++right) {
          sum(right.col(), left.col()) += weights[row] * left.value() * right.value();
        }
      }
    }
    if (!dense_rows_.empty()) {
      const Eigen::VectorXd roots = weights(dense_rows_).cwiseSqrt();
      sum.selfadjointView<Eigen::Lower>().rankUpdate(Eigen::MatrixXd(dense_ * roots.asDiagonal()));
    }
    return sum;
  }

  /// With a column for each row.
  [[nodiscard]] Eigen::MatrixXd transposed() const {
    Eigen::MatrixXd all = sparse_.transpose();
    // Eigen 3 and 5 have no name in common for all rows.
    all(Eigen::seqN(0, all.rows()), dense_rows_) = dense_;
    return all;
  }

 private:
  using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;

  Sparse sparse_;          ///< the dense rows are empty here
  Eigen::MatrixXd dense_;  ///< a column for each of those
  std::vector<Eigen::Index> dense_rows_;
};

}  // namespace dualgraph::lp
