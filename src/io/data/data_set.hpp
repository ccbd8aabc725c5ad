// Points for a network, with or without labels. Every rank reads the whole set for itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/row_range.hpp"
#include "io/data/point_transform.hpp"
#include "io/data/stored_data.hpp"
#include "network/domain.hpp"

namespace dualgraph {

/// Keeps the values as the file has them, and converts a point when it is asked for. Failures throw
/// InputError with a line that names the file.
class DataSet {
 public:
  /// `input` is the shape of the network's input, which every point then has. If it is empty,
  /// the points keep their size.
  static DataSet read(const DataOptions& options, const Shape& input);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::size_t inputs() const { return inputs_; }
  void copy_point(std::size_t point, std::span<double> coordinates) const;
  /// Row-major.
  [[nodiscard]] std::vector<double> points(RowRange range) const;

  /// Each point's row in the file.
  [[nodiscard]] std::span<const std::int64_t> rows() const { return rows_; }
  [[nodiscard]] bool is_labelled() const { return stored_.labels.has_value(); }
  /// One for each point, after renumbering. Throws unless there are labels, all below `classes`.
  [[nodiscard]] std::vector<std::int32_t> labels(std::size_t classes) const;

  /// The same, whatever their values.
  [[nodiscard]] std::span<const std::int64_t> given_labels() const;

  /// Throws, with the likely cause, if a point of the range lies outside the closed domain.
  void require_inside(const Domain& domain, RowRange range) const;
  /// Leaves out the points that `require_inside` would refuse, and returns their number.
  std::size_t skip_outside(const Domain& domain);
  /// How many rows of the file --classes left out.
  [[nodiscard]] std::size_t of_other_classes() const { return of_other_classes_; }

  /// Choices that were made for the user, who should be shown them.
  [[nodiscard]] std::span<const std::string> notes() const { return stored_.notes; }
  /// The names of the inputs' columns, if the points come from a table with a header.
  [[nodiscard]] const std::vector<std::string>& columns() const { return stored_.columns; }
  /// All that was read, which an output must not replace.
  [[nodiscard]] std::span<const std::filesystem::path> files() const { return stored_.files; }

 private:
  DataSet(StoredData stored, const DataOptions& options, const Shape& input);
  void require_finite() const;

  std::string name_;
  std::size_t inputs_;
  StoredData stored_;
  std::size_t stored_values_;  ///< of one point
  PointTransform transform_;
  std::vector<std::int64_t> rows_;
  std::vector<std::int64_t> labels_;
  std::size_t of_other_classes_ = 0;
};

}  // namespace dualgraph
