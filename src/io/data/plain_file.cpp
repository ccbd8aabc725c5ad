#include "io/data/plain_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <memory>
#include <vector>

#include "dualgraph/error.hpp"
#include "io/data/stored_data.hpp"

namespace dualgraph {
namespace {

/// zlib passes a file that is not gzipped through as it is.
std::shared_ptr<gzFile_s> open_stream(const std::filesystem::path& file) {
  gzFile stream = gzopen(file.c_str(), "rb");
  if (stream == nullptr) {
    throw InputError("cannot be read");
  }
  gzbuffer(stream, 1 << 17);
  return {stream, gzclose};
}

std::size_t read_some(gzFile stream, std::span<char> buffer) {
  const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), stream);
  int status = Z_OK;
  gzerror(stream, &status);
  if (status != Z_OK) {
    throw InputError(status == Z_ERRNO ? "cannot be read" : "the gzip data is cut off or damaged");
  }
  return count;
}

/// gzip's own record of the size is modulo 2^32 and covers only the last member, so it is counted.
std::uint64_t unpacked_size(const std::filesystem::path& file) {
  const auto stream = open_stream(file);
  if (gzdirect(stream.get()) != 0) {
    return file_size(file);
  }
  std::vector<char> buffer(1 << 18);
  std::uint64_t size = 0;
  while (const std::size_t count = read_some(stream.get(), buffer)) {
    size += count;
    if (size > most_data_bytes) {
      throw InputError(fmt::format("unpacks to more than the limit of {} bytes", most_data_bytes));
    }
  }
  return size;
}

}  // namespace

std::string unpacked_start(const std::filesystem::path& file, std::size_t bytes) {
  std::string start(bytes, '\0');
  start.resize(read_some(open_stream(file).get(), start));
  return start;
}

ByteSource open_unpacked(const std::filesystem::path& file) {
  return {unpacked_size(file), [stream = open_stream(file)](std::span<char> buffer) {
            if (read_some(stream.get(), buffer) != buffer.size()) {
              throw InputError("is cut off");
            }
          }};
}

}  // namespace dualgraph
