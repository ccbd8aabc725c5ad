// Data sets in .npz and HDF5 files. A name is read as words, so that x_train, trainX and
// /train/images all mean the points of the part "train".
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/text.hpp"
#include "io/containers/input_file.hpp"
#include "io/containers/npy.hpp"
#include "io/containers/refuse.hpp"
#include "io/data/stored_data.hpp"
#include "io/hdf5/listing.hpp"

namespace dualgraph {
namespace {

using hdf5::Entry;
using Entries = std::vector<Entry>;
using ReadArray = std::function<PackedArray(const std::string& name, bool holds_points)>;

constexpr std::string_view point_words = "x data images image inputs input points features";
constexpr std::string_view label_words = "y labels label targets target";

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
    const bool is_kind = is_listed(kinds, word);
    is_of_kind = is_of_kind || is_kind;
    if (!is_kind && !word.empty() && word != "data") {
      part.append(word).append(" ");
    }
  }
  return is_of_kind ? std::optional(std::string(trim(part))) : std::nullopt;
}

std::string listed(const Entries& entries) {
  constexpr std::size_t most_shown = 12;
  std::string list;
  for (const Entry& entry : std::span(entries).first(std::min(entries.size(), most_shown))) {
    list += (list.empty() ? "" : ", ") + entry.path;
  }
  return entries.empty() ? "none" : list + (entries.size() > most_shown ? ", ..." : "");
}

/// The arrays whose names pass the test. One that has several names through links counts once.
template <class Test>
Entries arrays_named(const Entries& entries, const Test& test) {
  Entries found;
  std::set<std::size_t> seen;
  std::ranges::copy_if(entries, std::back_inserter(found), [&](const Entry& entry) {
    return test(entry.path) && seen.insert(entry.object).second;
  });
  return found;
}

Entries all_arrays(const Entries& entries) {
  return arrays_named(entries, [](const std::string& /*name*/) { return true; });
}

Entry require_name(const Entries& entries, std::string name) {
  name.erase(0, name.starts_with('/') ? 1 : 0);
  const Entries found =
      arrays_named(entries, [&](const std::string& path) { return path == name; });
  if (found.size() != 1) {
    refuse("has {} array '{}'; its arrays are: {}", found.empty() ? "no" : "more than one", name,
           listed(entries));
  }
  return found[0];
}

Entry choose_points(const Entries& entries, const DataOptions& options) {
  if (!options.array.empty()) {
    return require_name(entries, options.array);
  }
  const auto are_points = [](const std::string& name) {
    return part_of(name, point_words) && !part_of(name, label_words);
  };
  const Entries wanted = arrays_named(entries, [&](const std::string& name) {
    return are_points(name) && part_of(name, point_words) == words_of(options.wanted_part());
  });
  if (wanted.size() == 1) {
    return wanted[0];
  }
  const Entries all = arrays_named(entries, are_points);
  const bool is_lone = all_arrays(entries).size() == 1 &&
                       (options.is_label_file || !part_of(entries[0].path, label_words));
  const bool has_one = options.part.empty() && (all.size() == 1 || is_lone);
  if (has_one && (all.empty() || part_of(all[0].path, point_words) == "")) {
    return all.empty() ? entries[0] : all[0];
  }
  // What cannot be opened may be the group of another part.
  for (const Entry& entry : entries) {
    if (!entry.fault.empty()) {
      refuse("'{}' {}; if it does not hold the points, name them with `array`", entry.path,
             entry.fault);
    }
  }
  if (has_one) {
    return all[0];
  }
  refuse("cannot tell which array holds the points{}; choose with `part` or `array` among: {}",
         options.part.empty() ? "" : fmt::format(" of the part '{}'", options.part),
         listed(entries));
}

std::optional<Entry> choose_labels(const Entries& entries, const std::string& points,
                                   const DataOptions& options) {
  if (!options.wants_labels() || options.ignores_labels() || names_label_file(options)) {
    return std::nullopt;
  }
  if (!options.labels.empty()) {
    return require_name(entries, options.labels);
  }
  const std::string part = part_of(points, point_words).value_or("");
  const Entries found = arrays_named(entries, [&](const std::string& name) {
    return name != points && part_of(name, label_words) == part;
  });
  if (found.size() > 1) {
    refuse("cannot tell which array holds the labels; choose with `labels` among: {}",
           listed(found));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

/// SciPy and MATLAB keep the entries of a sparse matrix in "data", beside their positions.
void refuse_sparse(const Entries& entries, const std::filesystem::path& name) {
  const auto is_beside = [&](const char* other) {
    return std::ranges::count(entries, (name.parent_path() / other).string(), &Entry::path) > 0;
  };
  if (name.filename() == "data" &&
      (is_beside("indptr") || is_beside("jc") || (is_beside("format") && is_beside("shape")))) {
    refuse("is a part of a sparse matrix; save the dense one");
  }
}

StoredData read_named(const Entries& entries, const DataOptions& options, const ReadArray& read) {
  const auto read_array = [&](const std::string& name, bool holds_points) {
    return about(fmt::format("array '{}'", name), [&] {
      refuse_sparse(entries, name);
      return read(name, holds_points);
    });
  };
  const std::string points = choose_points(entries, options).path;
  const std::optional<Entry> labels = choose_labels(entries, points, options);
  StoredData data(read_array(points, true));
  if (labels) {
    try {
      data.labels = read_array(labels->path, false);
    } catch (const InputError& error) {
      refuse("{}; `labels` none reads the points alone", error.what());
    }
  }
  const std::string part = part_of(points, point_words).value_or("");
  const bool is_other_part =
      !part.empty() && !options.wanted_part().empty() && part != words_of(options.wanted_part());
  const Entries candidates = arrays_named(entries, [&](const std::string& name) {
    return name == points || !options.ignores_labels() || !part_of(name, label_words);
  });
  if (candidates.size() > (labels ? 2 : 1) || is_other_part) {
    data.notes.push_back(fmt::format("read {}{}", points, labels ? " and " + labels->path : ""));
  }
  for (const Entry& entry : entries) {
    if (!entry.fault.empty()) {
      data.notes.push_back(fmt::format("'{}' is not read, and {}", entry.path, entry.fault));
    }
  }
  return data;
}

Entries npz_entries(const ZipArchive& archive) {
  Entries entries;
  try {
    for (const std::string& name : array_names(archive)) {
      entries.push_back({name, entries.size()});
    }
  } catch (const InputError& error) {
    refuse("{}; unpack a zip file, save a spreadsheet as CSV, or save tensors with numpy.savez",
           error.what());
  }
  return entries;
}

}  // namespace

StoredData read_npz_data(const std::filesystem::path& file, const DataOptions& options) {
  const ZipArchive archive(file);
  return read_named(npz_entries(archive), options,
                    [&](const std::string& name, bool /*holds_points*/) {
                      return read_packed_npy(archive.open(name + ".npy"));
                    });
}

StoredData read_hdf5_data(const std::filesystem::path& file, const DataOptions& options) {
  hdf5::LinkedFile linked(file);
  StoredData data =
      read_named(linked.entries(), options, [&](const std::string& name, bool holds_points) {
        return read_hdf5_array(linked, name, holds_points ? options : DataOptions());
      });
  data.files = linked.files();
  return data;
}

}  // namespace dualgraph
