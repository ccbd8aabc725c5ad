// Finds a data set's files and their formats.
#include "io/data/stored_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"
#include "io/containers/input_file.hpp"
#include "io/containers/refuse.hpp"

namespace dualgraph {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t bytes_to_recognise = 1 << 14;
constexpr std::size_t most_csv_bytes = std::size_t{1} << 30;

/// A broken link counts, so that opening it fails and says so.
bool is_there(const fs::path& file) {
  std::error_code error;
  return exists(symlink_status(file, error));
}

bool contains(std::string_view text, std::string_view piece) {
  return text.find(piece) != std::string_view::npos;
}

std::string without_gz(const fs::path& file) {
  return file.extension() == ".gz" ? file.stem() : file.filename();
}

bool is_cifar_batch(const fs::path& file) {
  return without_gz(file).ends_with(".bin") && contains(without_gz(file), "batch");
}

/// "train" or "test" for a file of images that is named as in CIFAR-10 or MNIST; otherwise empty.
std::string_view part_by_name(const fs::path& file) {
  const std::string name = file.filename();
  if (is_cifar_batch(file)) {
    return name.starts_with("test") || contains(name, "test_batch") ? "test" : "train";
  }
  if (contains(name, "images") && contains(name, "idx")) {
    return contains(name, "train") ? "train" : "test";
  }
  return "";
}

std::vector<fs::path> files_in_folder(const DataOptions& options) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(options.path, error)) {
    const fs::path& file = entry.path();
    const bool is_also_unpacked =
        file.extension() == ".gz" && is_there(file.parent_path() / file.stem());
    if (!part_by_name(file).empty() && !is_also_unpacked) {
      files.push_back(file);
    }
  }
  if (error) {
    refuse("cannot be read: {}", error.message());
  }
  std::ranges::sort(files);
  if (files.empty()) {
    refuse("is a folder without CIFAR-10 batches (*.bin) or IDX images");
  }
  const auto [least, most] = std::ranges::minmax(files, {}, part_by_name);
  if (!options.part.empty() || part_by_name(least) != part_by_name(most)) {
    std::erase_if(
        files, [&](const fs::path& file) { return part_by_name(file) != options.wanted_part(); });
  }
  if (files.empty()) {
    refuse("choose the folder's part with `part` train or `part` test");
  }
  if (files.size() > 1 && !std::ranges::all_of(files, is_cifar_batch)) {
    refuse("holds several sets of images, such as {} and {}; name one",
           files[0].filename().string(), files[1].filename().string());
  }
  return files;
}

/// train-labels-idx1-ubyte beside train-images-idx3-ubyte, with or without ".gz".
std::optional<fs::path> sibling_labels(const fs::path& images) {
  std::string name = without_gz(images);
  if (!contains(name, "images")) {
    return std::nullopt;
  }
  name.replace(name.rfind("images"), 6, "labels");
  if (contains(name, "idx3")) {
    name.replace(name.rfind("idx3"), 4, "idx1");
  }
  for (const char* ending : {"", ".gz"}) {
    if (fs::path file = images.parent_path() / (name + ending); is_there(file)) {
      return file;
    }
  }
  return std::nullopt;
}

enum class DataFormat : std::uint8_t { npz, hdf5, npy, idx, cifar, table };

/// Recognises common formats that are not supported by their first bytes, and says what to do.
void refuse_unread_format(std::string_view start) {
  constexpr std::array<std::array<std::string_view, 2>, 8> formats{
      {{"\x80", "a Python pickle, which is never run; save the arrays with numpy.savez"},
       {"PAR1\x15", "a Parquet file; save the table as CSV"},
       {std::string_view("ARROW1\0", 7), "an Arrow or Feather file; save the table as CSV"},
       {"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
       {"RDX3\nX\n", "a file of R objects; save the table with write.csv"},
       {"BZh91AY", "compressed with bzip2; unpack it, or use gzip"},
       {"\xfd\x37zXZ", "compressed with xz; unpack it, or use gzip"},
       {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"}}};
  for (const auto& [mark, what] : formats) {
    if (start.starts_with(mark)) {
      refuse("is {}", what);
    }
  }
}

DataFormat format_of(const fs::path& file) {
  switch (kind_of(file)) {
    case FileKind::zip:
      return DataFormat::npz;
    case FileKind::hdf5:
      return DataFormat::hdf5;
    case FileKind::npy:
      return DataFormat::npy;
    case FileKind::tar:
      refuse("is a tar archive; unpack it and name the folder or the file");
    case FileKind::old_matlab:
      refuse(
          "is a MATLAB file of a version before 7.3; save it with -v7.3, or with writematrix as "
          "CSV");
    case FileKind::other:
      break;
  }
  const std::string start = read_start(file, bytes_to_recognise);
  if (is_idx(start)) {
    return DataFormat::idx;
  }
  refuse_unread_format(start);
  return is_cifar(start) ? DataFormat::cifar : DataFormat::table;
}

StoredData read_as(DataFormat format, const fs::path& file, const DataOptions& options,
                   std::size_t inputs) {
  switch (format) {
    case DataFormat::npz:
      return read_npz_data(file, options);
    case DataFormat::hdf5:
      return read_hdf5_data(file, options);
    case DataFormat::npy:
      return StoredData(read_packed_npy(open_unpacked(file)));
    case DataFormat::idx:
      return StoredData(read_idx(open_unpacked(file)));
    case DataFormat::cifar:
      return read_cifar(open_unpacked(file));
    case DataFormat::table:
      break;
  }
  return read_csv(read_text(file, most_csv_bytes), options, inputs);
}

StoredData read_one_file(const fs::path& file, const DataOptions& options, std::size_t inputs) {
  const DataFormat format = format_of(file);
  if (!options.array.empty() && format != DataFormat::npz && format != DataFormat::hdf5) {
    refuse("has no named arrays, so `array` does not apply");
  }
  StoredData data = read_as(format, file, options, inputs);
  // It is no error, since the option may be meant for a table that the command reads too.
  if (!options.ignore.empty() && format != DataFormat::table) {
    data.notes.emplace_back("is no table, so `ignore` leaves nothing out");
  }
  data.files.push_back(file);
  return data;
}

void add_notes_and_files(StoredData& whole, const StoredData& more, const fs::path& file) {
  whole.files.insert(whole.files.end(), more.files.begin(), more.files.end());
  for (const std::string& note : more.notes) {
    whole.notes.push_back(fmt::format("{}: {}", file.filename().string(), note));
  }
}

/// The file holds labels alone, or beside something else, as a table "id,label" does.
void attach_labels(StoredData& data, const fs::path& file, const std::string& part) {
  DataOptions options;
  options.usual_part = part;
  options.is_label_file = true;
  StoredData source = about(file, [&] { return read_one_file(file, options, 1); });
  add_notes_and_files(data, source, file);
  data.labels = std::move(source.labels ? *source.labels : source.points);
  data.label_names = std::move(source.label_names);
}

StoredData read_with_labels(const fs::path& file, const DataOptions& options, std::size_t inputs) {
  StoredData data = read_one_file(file, options, inputs);
  if (!options.wants_labels() || options.ignores_labels()) {
    data.labels.reset();
  } else if (const auto sibling = sibling_labels(file);
             sibling && !data.labels && options.labels.empty()) {
    attach_labels(data, *sibling, options.wanted_part());
  }
  return data;
}

void append_rows(PackedArray& whole, const PackedArray& more) {
  if (whole.shape.empty() || more.shape.empty() ||
      !std::equal(whole.shape.begin() + 1, whole.shape.end(), more.shape.begin() + 1,
                  more.shape.end()) ||
      whole.type != more.type) {
    refuse("differs in shape or type from the file before it");
  }
  whole.shape[0] += more.shape[0];
  checked_bytes(whole.shape, whole.type);
  whole.bytes.insert(whole.bytes.end(), more.bytes.begin(), more.bytes.end());
}

/// Each table numbers its words as it meets them.
void share_label_names(StoredData& whole, StoredData& more) {
  std::map<std::string, double> places;
  for (const std::string& name : whole.label_names) {
    places.emplace(name, places.size());
  }
  std::vector<double> labels;
  more.labels->decode(0, size_of(more.labels->shape), labels);
  for (double& label : labels) {
    const std::string& name = more.label_names[static_cast<std::size_t>(label)];
    label = places.emplace(name, places.size()).first->second;
    if (places.size() > whole.label_names.size()) {
      whole.label_names.push_back(name);
    }
  }
  more.labels = PackedArray::of(more.labels->shape, labels);
}

void append_file(StoredData& whole, StoredData more, const fs::path& file) {
  if (whole.labels.has_value() != more.labels.has_value() ||
      (whole.labels && whole.label_names.empty() != more.label_names.empty())) {
    refuse("is not labelled as the file before it is");
  }
  append_rows(whole.points, more.points);
  if (whole.labels && !more.label_names.empty()) {
    share_label_names(whole, more);
  }
  if (whole.labels) {
    append_rows(*whole.labels, *more.labels);
  }
  add_notes_and_files(whole, more, file);
}

std::vector<fs::path> files_of(const DataOptions& options) {
  if (std::error_code error; fs::is_directory(options.path, error)) {
    return files_in_folder(options);
  }
  if (is_there(options.path) || !contains(options.path, ",")) {
    return {options.path};
  }
  const std::vector<std::string> names = parse_list("data", options.path);
  return {names.begin(), names.end()};
}

StoredData read_files(const DataOptions& options, std::size_t inputs) {
  std::optional<StoredData> whole;
  std::optional<ColumnNames> order = options.column_order;
  const std::vector<fs::path> files = files_of(options);
  for (const fs::path& file : files) {
    const auto read = [&] {
      StoredData data = read_with_labels(file, options, inputs);
      if (order) {
        match_columns(data, *order);
      } else if (!data.columns.empty()) {
        order = {file, data.columns};
      }
      if (whole) {
        append_file(*whole, std::move(data), file);
      } else {
        whole = std::move(data);
      }
    };
    file == options.path ? read() : about(file.filename(), read);
  }
  if (const std::string_view part = part_by_name(files[0]);
      files[0] != options.path && !part.empty() && !options.wanted_part().empty() &&
      part != options.wanted_part()) {
    whole->notes.push_back(fmt::format("read {}, which is not named as the part '{}' is",
                                       files[0].filename().string(), options.wanted_part()));
  }
  return std::move(*whole);
}

StoredData typed_point(const DataOptions& options) {
  if (!options.array.empty() || !options.ignore.empty()) {
    refuse("has no arrays or columns, so `array` and `ignore` do not apply");
  }
  const std::vector<std::string_view> pieces = split(options.path, ',');
  std::vector<double> values(pieces.size());
  std::ranges::transform(pieces, values.begin(), [](std::string_view piece) {
    const std::optional<double> value = parse_double(trim(piece));
    if (!value) {
      refuse("'{}' is not a number", piece);
    }
    return *value;
  });
  return StoredData(PackedArray::of({1, values.size()}, values));
}

}  // namespace

bool is_typed_point(const std::string& path) {
  const std::vector<std::string_view> pieces = split(path, ',');
  return !pieces.empty() && parse_double(trim(pieces[0])) && !is_there(path) &&
         !std::ranges::all_of(pieces, [](std::string_view piece) { return is_there(trim(piece)); });
}

bool names_label_file(const DataOptions& options) {
  std::error_code error;
  return options.wants_labels() && fs::is_regular_file(options.labels, error);
}

StoredData read_stored_data(const DataOptions& options, std::size_t inputs) {
  StoredData data =
      is_typed_point(options.path) ? typed_point(options) : read_files(options, inputs);
  if (options.ignores_labels()) {
    return data;
  }
  if (names_label_file(options)) {
    attach_labels(data, options.labels, options.wanted_part());
  } else if (options.wants_labels() && !options.labels.empty() && !data.labels) {
    refuse("there is no file of labels '{}'", options.labels);
  }
  return data;
}

std::optional<ColumnNames> read_column_names(const DataOptions& options, std::size_t inputs) {
  if (is_typed_point(options.path)) {
    return std::nullopt;
  }
  for (const fs::path& file : about(options.path, [&] { return files_of(options); })) {
    std::vector<std::string> names = about(file, [&] {
      return format_of(file) == DataFormat::table
                 ? read_csv_columns(read_text(file, most_csv_bytes), options, inputs)
                 : std::vector<std::string>();
    });
    if (!names.empty()) {
      return ColumnNames{file, std::move(names)};
    }
  }
  return std::nullopt;
}

}  // namespace dualgraph
