// Data sets in .npz and HDF5 files. A name is read as words, so that x_train, trainX and
// /train/images all mean the points of the part "train".
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "io/data/stored_data.hpp"
#include "io/hdf5.hpp"
#include "io/input_file.hpp"
#include "io/npy.hpp"

namespace dualgraph {
namespace {

using Names = std::vector<std::string>;
using ReadArray = std::function<PackedArray(const std::string&)>;

constexpr std::string_view point_words = " x data images image inputs input points features ";
constexpr std::string_view label_words = " y labels label targets target ";

/// In lower case, with a space between words.
std::string words_of(const std::string& name) {
  std::string words;
  for (std::size_t place = 0; place < name.size(); ++place) {
    const auto letter = static_cast<unsigned char>(name[place]);
    if (place > 0 && std::isupper(letter) != 0 &&
        std::islower(static_cast<unsigned char>(name[place - 1])) != 0) {
      words += ' ';
    }
    words += std::ispunct(letter) != 0 ? ' ' : static_cast<char>(std::tolower(letter));
  }
  return words;
}

/// The other words of a name, if one of its words is among `kinds`.
std::optional<std::string> part_of(const std::string& name, std::string_view kinds) {
  const std::string words = words_of(name);
  std::string part;
  bool is_of_kind = false;
  for (const std::string_view word : split(words, ' ')) {
    const std::string spaced = fmt::format(" {} ", word);
    const bool is_kind = kinds.find(spaced) != std::string_view::npos;
    is_of_kind = is_of_kind || is_kind;
    if (!is_kind && !word.empty() && word != "data") {
      part += spaced.substr(1);
    }
  }
  return is_of_kind ? std::optional(std::string(trim(part))) : std::nullopt;
}

std::string listed(const Names& names) {
  constexpr std::size_t most_shown = 12;
  std::string list;
  for (const std::string& name : std::span(names).first(std::min(names.size(), most_shown))) {
    list += (list.empty() ? "" : ", ") + name;
  }
  return names.empty() ? "none" : list + (names.size() > most_shown ? ", ..." : "");
}

std::string require_name(const Names& names, std::string name) {
  name.erase(0, name.starts_with('/') ? 1 : 0);
  if (std::ranges::find(names, name) == names.end()) {
    throw InputError(fmt::format("has no array '{}'; its arrays are: {}", name, listed(names)));
  }
  return name;
}

std::string choose_points(const Names& names, const DataOptions& options) {
  if (!options.array.empty()) {
    return require_name(names, options.array);
  }
  Names all;
  std::ranges::copy_if(names, std::back_inserter(all), [](const std::string& name) {
    return part_of(name, point_words) && !part_of(name, label_words);
  });
  Names wanted;
  std::ranges::copy_if(all, std::back_inserter(wanted), [&](const std::string& name) {
    return part_of(name, point_words) == words_of(options.wanted_part());
  });
  if (wanted.size() == 1) {
    return wanted[0];
  }
  if (options.part.empty() && (all.size() == 1 || names.size() == 1)) {
    return all.empty() ? names[0] : all[0];
  }
  throw InputError(fmt::format(
      "cannot tell which array holds the points{}; choose with --part or --array among: {}",
      options.part.empty() ? "" : fmt::format(" of the part '{}'", options.part), listed(names)));
}

std::optional<std::string> choose_labels(const Names& names, const std::string& points,
                                         const DataOptions& options) {
  if (!options.wants_labels() || names_label_file(options)) {
    return std::nullopt;
  }
  if (!options.labels.empty()) {
    return require_name(names, options.labels);
  }
  const std::string part = part_of(points, point_words).value_or("");
  Names found;
  std::ranges::copy_if(names, std::back_inserter(found), [&](const std::string& name) {
    return name != points && part_of(name, label_words) == part;
  });
  if (found.size() > 1) {
    throw InputError("cannot tell which array holds the labels; choose with --labels among: " +
                     listed(found));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

StoredData read_named(const Names& names, const DataOptions& options, const ReadArray& read) {
  const auto read_array = [&](const std::string& name) {
    return about(fmt::format("array '{}'", name), [&] { return read(name); });
  };
  const std::string points = choose_points(names, options);
  const std::optional<std::string> labels = choose_labels(names, points, options);
  StoredData data(read_array(points));
  if (labels) {
    try {
      data.labels = read_array(*labels);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}; --labels none reads the points alone", error.what()));
    }
  }
  if (names.size() > (labels ? 2 : 1)) {
    data.notes.push_back(fmt::format("read {}{}", points, labels ? " and " + *labels : ""));
  }
  return data;
}

PackedArray read_dataset(const hdf5::Dataset& dataset) {
  const ElementType type{ElementType::Kind::unsigned_integer, dataset.holds_bytes() ? 1U : 8U};
  checked_bytes(dataset.shape(), type);
  if (!dataset.holds_bytes()) {
    return PackedArray::of(dataset.shape(), dataset.read<double>());
  }
  const auto bytes = dataset.read<std::uint8_t>();
  return {dataset.shape(), type, {bytes.begin(), bytes.end()}};
}

}  // namespace

StoredData read_npz_data(const std::filesystem::path& file, const DataOptions& options) {
  const ZipArchive archive(file);
  return read_named(array_names(archive), options, [&](const std::string& name) {
    return read_packed_npy(archive.open(name + ".npy"));
  });
}

StoredData read_hdf5_data(const std::filesystem::path& file, const DataOptions& options) {
  const hdf5::Group root = hdf5::open_to_read(file);
  return read_named(root.dataset_paths(), options,
                    [&](const std::string& name) { return read_dataset(root.dataset(name)); });
}

}  // namespace dualgraph
