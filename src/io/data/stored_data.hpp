// A data set as its file holds it, and the reader of each format. All throw InputError.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/containers/array.hpp"
#include "io/containers/input_file.hpp"
#include "io/data/data_options.hpp"

namespace dualgraph {

namespace hdf5 {
class LinkedFile;
}

inline constexpr std::size_t most_data_bytes = std::size_t{1} << 32;

/// Row-major values in the file's own type, so that an 8-bit image takes a byte a pixel.
struct PackedArray {
  Shape shape;
  ElementType type;
  std::vector<char> bytes;

  static PackedArray of(Shape shape, std::span<const double> values);
  /// Checks the limits first, and never allocates much more than the source has delivered.
  static PackedArray read(Shape shape, ElementType type, const ByteSource& source);

  /// Replaces `values` by `count` of its own, from the one numbered `first`.
  void decode(std::size_t first, std::size_t count, std::vector<double>& values) const;
  /// Reorders values that were stored with the first index running fastest.
  void reorder_from_column_major();
};

/// The bytes that such an array takes. Throws InputError above the limits.
std::size_t checked_bytes(const Shape& shape, ElementType type);

/// Whether it is an integer, and small enough for its neighbours to be doubles too.
bool is_whole(double value);

struct StoredData {
  PackedArray points;
  std::optional<PackedArray> labels;
  std::vector<std::string> label_names;  ///< where the labels are words, which `labels` then number
  std::vector<std::string> columns;      ///< the names of a point's values, if a header gives them
  std::vector<std::string> notes;        ///< choices made for the user
  std::vector<std::filesystem::path> files;

  explicit StoredData(PackedArray stored_points) : points(std::move(stored_points)) {}
};

/// Whether it starts with a number, as "0.5,-1" does, and is not the name of a file or of several.
bool is_typed_point(const std::string& path);

/// Whether the option `labels` is a file, and not an array or a column.
bool names_label_file(const DataOptions& options);

inline constexpr std::size_t any_inputs = 0;

/// Recognises the format by content. `inputs` tells whether a CSV column "y" is one too many.
StoredData read_stored_data(const DataOptions& options, std::size_t inputs);

/// The column names of the first file that is a table with a header. Its points are not read.
std::optional<ColumnNames> read_column_names(const DataOptions& options, std::size_t inputs);

PackedArray read_packed_npy(const ByteSource& source);
StoredData read_npz_data(const std::filesystem::path& file, const DataOptions& options);
StoredData read_hdf5_data(const std::filesystem::path& file, const DataOptions& options);
/// Missing values become NaN. Packed ones are refused, unless the user's options unpack them.
PackedArray read_hdf5_array(hdf5::LinkedFile& file, const std::string& path,
                            const DataOptions& options = {});

bool is_idx(std::string_view start);
PackedArray read_idx(const ByteSource& source);

/// Whether a file that starts so could be a batch of CIFAR-10.
bool is_cifar(std::string_view start);
StoredData read_cifar(const ByteSource& source);

StoredData read_csv(std::string text, const DataOptions& options, std::size_t inputs);
/// What `read_csv` would give as `columns`.
std::vector<std::string> read_csv_columns(std::string text, const DataOptions& options,
                                          std::size_t inputs);

/// Brings a table's columns into the order of `wanted` if they have its names, with a note. Other
/// names go by position, with a note. Throws InputError if a name and its position disagree.
void match_columns(StoredData& table, const ColumnNames& wanted);

}  // namespace dualgraph
