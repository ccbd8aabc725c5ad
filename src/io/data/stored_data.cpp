// Finds a data set's files and their formats.
#include "io/data/stored_data.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/input_file.hpp"

namespace dualgraph {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t telling_bytes = 1 << 14;
constexpr std::size_t most_csv_bytes = std::size_t{1} << 30;

bool is_there(const fs::path& file) {
  std::error_code error;
  return exists(file, error);
}

bool contains(std::string_view text, std::string_view piece) {
  return text.find(piece) != std::string_view::npos;
}

/// Of a file of CIFAR-10 or MNIST's kind that holds images; empty for any other.
std::string_view part_by_name(const std::string& name) {
  if (name.ends_with(".bin") && contains(name, "batch")) {
    return name.starts_with("test") ? "test" : "train";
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
    if (!part_by_name(entry.path().filename()).empty()) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  const auto part = [](const fs::path& file) { return part_by_name(file.filename()); };
  if (files.empty()) {
    throw InputError("is a folder without CIFAR-10 batches (*.bin) or IDX images");
  }
  if (!options.part.empty() || part(*std::ranges::min_element(files, {}, part)) !=
                                   part(*std::ranges::max_element(files, {}, part))) {
    std::erase_if(files, [&](const fs::path& file) {
      const fs::path unpacked = fs::path(file).replace_extension();
      return part(file) != options.wanted_part() ||
             (file.extension() == ".gz" && is_there(unpacked));
    });
  }
  if (files.empty()) {
    throw InputError("choose the folder's part with --part train or --part test");
  }
  if (files.size() > 1 && files[0].extension() != ".bin") {
    throw InputError(fmt::format("holds several sets of images, such as {} and {}; name one",
                                 files[0].filename().string(), files[1].filename().string()));
  }
  return files;
}

/// train-labels-idx1-ubyte beside train-images-idx3-ubyte, with or without ".gz".
std::optional<fs::path> sibling_labels(const fs::path& images) {
  std::string name = (images.extension() == ".gz" ? images.stem() : images.filename()).string();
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

std::string unpacked_text(const fs::path& file) {
  const ByteSource source = open_unpacked(file);
  if (source.size > most_csv_bytes) {
    throw InputError(fmt::format("is above the limit of {} bytes for text", most_csv_bytes));
  }
  std::string bytes(source.size, '\0');
  source.read(bytes);
  return decode_text(std::move(bytes));
}

StoredData read_unnamed(const fs::path& file, const DataOptions& options, std::size_t inputs) {
  const std::string start = read_start(file, telling_bytes);
  if (start.starts_with("\x93NUMPY")) {
    return StoredData(read_packed_npy(open_unpacked(file)));
  }
  if (is_idx(start)) {
    return StoredData(read_idx(open_unpacked(file)));
  }
  if (start.starts_with('\x80')) {
    throw InputError("is a Python pickle, which is never run; save the arrays with numpy.savez");
  }
  if (start.size() > 262 && start.substr(257, 5) == "ustar") {
    throw InputError("is a tar archive; unpack it and name the folder");
  }
  return is_cifar(start) ? read_cifar(open_unpacked(file))
                         : read_csv(unpacked_text(file), options, inputs);
}

StoredData read_one_file(const fs::path& file, const DataOptions& options, std::size_t inputs) {
  const FileKind kind = kind_of(file);
  if (kind == FileKind::zip || kind == FileKind::hdf5) {
    return kind == FileKind::zip ? read_npz_data(file, options) : read_hdf5_data(file, options);
  }
  if (!options.array.empty()) {
    throw InputError("has no named arrays, so --array does not apply");
  }
  return read_unnamed(file, options, inputs);
}

void attach_labels(StoredData& data, const fs::path& file) {
  DataOptions options;
  options.labels = "none";
  data.labels = about(file, [&] { return read_one_file(file, options, 1).points; });
  data.label_names.clear();
  data.files.push_back(file);
}

StoredData read_with_labels(const fs::path& file, const DataOptions& options, std::size_t inputs) {
  StoredData data = read_one_file(file, options, inputs);
  data.files.push_back(file);
  if (!options.wants_labels()) {
    data.labels.reset();
  } else if (const auto sibling = sibling_labels(file);
             sibling && !data.labels && options.labels.empty()) {
    attach_labels(data, *sibling);
  }
  return data;
}

void append_rows(PackedArray& whole, const PackedArray& more) {
  const ElementType type = whole.type;
  if (whole.shape.empty() || more.shape.empty() ||
      !std::equal(whole.shape.begin() + 1, whole.shape.end(), more.shape.begin() + 1,
                  more.shape.end()) ||
      type.kind != more.type.kind || type.bytes != more.type.bytes ||
      type.big_endian != more.type.big_endian) {
    throw InputError("differs in shape or type from the file before it");
  }
  whole.shape[0] += more.shape[0];
  checked_bytes(whole.shape, type);
  whole.bytes.insert(whole.bytes.end(), more.bytes.begin(), more.bytes.end());
}

void append_file(StoredData& whole, const StoredData& more) {
  if (whole.labels.has_value() != more.labels.has_value() ||
      whole.label_names != more.label_names) {
    throw InputError("is not labelled as the file before it is");
  }
  append_rows(whole.points, more.points);
  if (whole.labels) {
    append_rows(*whole.labels, *more.labels);
  }
  whole.files.insert(whole.files.end(), more.files.begin(), more.files.end());
  for (const std::string& note : more.notes) {
    whole.notes.push_back(fmt::format("{}: {}", more.files[0].filename().string(), note));
  }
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

}  // namespace

bool names_label_file(const DataOptions& options) {
  std::error_code error;
  return options.wants_labels() && fs::is_regular_file(options.labels, error);
}

StoredData read_stored_data(const DataOptions& options, std::size_t inputs) {
  std::optional<StoredData> whole;
  for (const fs::path& file : files_of(options)) {
    const auto read = [&] {
      StoredData data = read_with_labels(file, options, inputs);
      if (whole) {
        append_file(*whole, data);
      } else {
        whole = std::move(data);
      }
    };
    file == options.path ? read() : about(file.filename(), read);
  }
  if (names_label_file(options)) {
    attach_labels(*whole, options.labels);
  } else if (options.wants_labels() && !options.labels.empty() && !whole->labels) {
    throw InputError(fmt::format("there is no file of labels '{}'", options.labels));
  }
  return std::move(*whole);
}

}  // namespace dualgraph
