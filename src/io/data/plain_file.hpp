// Files that may be gzipped. Everything here throws InputError.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "io/byte_source.hpp"

namespace dualgraph {

/// The first bytes of the unpacked content, or all if it is shorter.
std::string unpacked_start(const std::filesystem::path& file, std::size_t bytes);

/// Tests gzip's checksum and the limit on size first, without keeping the content.
ByteSource open_unpacked(const std::filesystem::path& file);

}  // namespace dualgraph
