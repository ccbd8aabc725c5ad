// Opens input files, unpacks those that are gzipped, and recognises their kind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "core/about.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {

/// Bytes to be read once, in order.
struct ByteSource {
  std::uint64_t size = 0;  ///< only the file's claim, so do not allocate it at once
  /// Fills the buffer, or throws InputError.
  std::function<void(std::span<char>)> read;
};

enum class FileKind : std::uint8_t { zip, npy, hdf5, tar, old_matlab, other };

/// The limit for a network or a domain in a text file.
inline constexpr std::size_t most_text_bytes = std::size_t{1} << 28;

/// The limit for what a gzipped file holds.
inline constexpr std::size_t most_unpacked_bytes = std::size_t{1} << 32;

// These see a gzipped file as its content, and throw InputError.

/// The first bytes of a file, or all of a shorter one.
std::string read_start(const std::filesystem::path& file, std::size_t bytes);
/// Tests gzip's checksum and the limit on size first, without keeping the content.
ByteSource open_unpacked(const std::filesystem::path& file,
                         std::size_t most_bytes = most_unpacked_bytes);
std::string read_bytes(const std::filesystem::path& file,
                       std::size_t most_bytes = most_unpacked_bytes);
/// A library that opens files itself must be given the `read_bytes` of a gzipped one.
bool is_gzipped(const std::filesystem::path& file);

/// Goes by the content, not the name. Throws InputError if the file cannot be read or is empty.
FileKind kind_of(const std::filesystem::path& file);

/// The whole of a small text file, without a byte order mark; UTF-16 becomes UTF-8.
/// Throws InputError.
std::string read_text(const std::filesystem::path& file, std::size_t most_bytes);

}  // namespace dualgraph
