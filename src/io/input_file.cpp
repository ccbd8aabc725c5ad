#include "io/input_file.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <memory>
#include <string_view>
#include <system_error>

namespace dualgraph {
namespace {

std::string from_utf16(std::string source) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"),
                                                          iconv_close);
  std::string text(2 * source.size(), '\0');
  char* from = source.data();
  char* to = text.data();
  std::size_t unread = source.size();
  std::size_t room = text.size();
  if (iconv(converter.get(), &from, &unread, &to, &room) != 0) {
    throw InputError("is not valid UTF-16 text");
  }
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string read_start(const std::filesystem::path& file, std::size_t bytes) {
  std::error_code error;
  const auto status = std::filesystem::status(file, error);
  if (error) {
    throw InputError("cannot be read: " + error.message());
  }
  // Every rank reads the file for itself, which a pipe does not allow.
  if (!is_regular_file(status)) {
    throw InputError(is_directory(status) ? "is a directory" : "is not a regular file");
  }
  std::ifstream stream(file, std::ios::binary);
  std::string start(std::min<std::uintmax_t>(bytes, file_size(file, error)), '\0');
  if (!stream || stream.read(start.data(), std::ssize(start)).bad()) {
    throw InputError("cannot be read: " + std::generic_category().message(errno));
  }
  start.resize(stream.gcount());
  return start;
}

FileKind kind_of(const std::filesystem::path& file) {
  const std::string start = read_start(file, 8);
  if (start.empty()) {
    throw InputError("is empty");
  }
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
    return FileKind::zip;
  }
  if (start.starts_with("\x93NUMPY")) {
    return FileKind::npy;
  }
  return start.starts_with("\x89HDF") ? FileKind::hdf5 : FileKind::other;
}

std::string read_text(const std::filesystem::path& file, std::size_t most_bytes) {
  std::string text = read_start(file, most_bytes + 1);
  if (text.size() > most_bytes) {
    throw InputError(fmt::format("is above the limit of {} bytes", most_bytes));
  }
  return decode_text(std::move(text));
}

std::string decode_text(std::string text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = from_utf16(text);
  } else if (text.starts_with("\xef\xbb\xbf")) {
    text.erase(0, 3);
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError("is not a text file");
  }
  return text;
}

}  // namespace dualgraph
