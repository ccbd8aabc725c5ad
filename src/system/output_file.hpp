// An output is written under a temporary name beside its place, and renamed when it is complete.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/signal_cleanup.hpp"

namespace dualgraph {

/// The absolute path that writing to `file` would reach, after symbolic links. Throws Error if
/// what is there must not be replaced: one of `inputs`, or anything but a writable regular file.
std::filesystem::path resolve_output(const std::filesystem::path& file,
                                     const std::vector<std::filesystem::path>& inputs);

/// Why a file in that folder could not grow to that size at present, if it could not.
std::optional<std::string> lack_of_room(const std::filesystem::path& folder, std::uint64_t bytes);

/// Owns a POSIX file descriptor.
class Descriptor {
 public:
  /// Throws Error with the system's message.
  Descriptor(const std::filesystem::path& file, int flags);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int get() const { return number_; }
  /// Makes what was written survive a crash of the machine. Throws Error with the system's message.
  void sync() const;

 private:
  int number_;
};

/// Makes the names in a folder survive a crash of the machine.
void sync_folder(const std::filesystem::path& folder);

/// A new, empty file that is removed unless it is committed, also when a signal ends the process.
/// Failures throw Error with the cause alone.
class PendingFile {
 public:
  explicit PendingFile(std::filesystem::path target);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Throws if the file could not grow to that size at present.
  void require_room(std::uint64_t bytes) const;
  /// Claims the disk blocks for the file's first bytes, where the file system can.
  void reserve(std::uint64_t bytes) const;
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  RemovalOnSignal removal_;  ///< from before the file exists
  Descriptor descriptor_;
  bool is_committed_ = false;
};

/// Removes the pending files of `target` that killed jobs left behind: those of processes that
/// are seen to have ended, and of the one with the mark `killed`, which may have run elsewhere.
void remove_abandoned_files(const std::filesystem::path& target, std::string_view killed);

}  // namespace dualgraph
