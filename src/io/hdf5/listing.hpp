// An HDF5 file that a user made, whose layout is unknown and whose arrays may lie in other files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "io/hdf5/hdf5.hpp"

namespace dualgraph::hdf5 {

/// A dataset, or something that cannot be opened and so could be one.
struct Entry {
  std::string path;
  std::size_t object = 0;  ///< the same for all paths that lead to one dataset
  std::string fault = {};  ///< why it cannot be opened, if so
};

/// Follows soft and external links, and keeps track of the files that they lead through.
class LinkedFile : public Group {
 public:
  explicit LinkedFile(const std::filesystem::path& file);

  [[nodiscard]] std::vector<Entry> entries();

  struct Opened {
    Dataset dataset;
    bool is_virtual = false;
  };
  /// Throws if a file that should hold some of the values does not, where HDF5 would give zeros.
  [[nodiscard]] Opened open_dataset(const std::string& path) { return open_dataset(path, 0); }

  /// This file, and all others that links have led to so far.
  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    return {files_.begin(), files_.end()};
  }

 private:
  Handle follow(const std::string& path);
  Opened open_dataset(const std::string& path, std::size_t depth);
  void find_virtual_sources(const Handle& dataset, const Handle& creation, std::size_t depth);
  void find_raw_files(const Handle& dataset, const Handle& creation);

  std::filesystem::path file_;
  bool is_gzipped_;
  std::set<std::filesystem::path> files_;
};

/// Whether a file that is not gzipped is an HDF5 file.
bool recognises(const std::filesystem::path& file);

}  // namespace dualgraph::hdf5
