#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>
#include <system_error>

#include "dualgraph/error.hpp"

namespace dualgraph {

/// Writes all of `bytes` to an open file, or throws Error with the system's message.
inline void write_at(int descriptor, std::uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count >= 0) {
      offset += count;
      bytes = bytes.subspan(count);
    } else if (errno != EINTR) {
      throw Error(std::generic_category().message(errno));
    }
  }
}

/// Fills `bytes` from an open file. False if the file ends first or cannot be read.
inline bool read_at(int descriptor, std::uint64_t offset, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count > 0) {
      offset += count;
      bytes = bytes.subspan(count);
    } else if (count == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace dualgraph
