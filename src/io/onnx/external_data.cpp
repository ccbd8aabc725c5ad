#include "io/onnx/external_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <fstream>

#include "dualgraph/error.hpp"

namespace dualgraph::onnx_io {
namespace {

namespace fs = std::filesystem;

fs::path file_beside(const fs::path& model, const fs::path& location) {
  const auto outside = [&] {
    return InputError(
        fmt::format("the external data '{}' lies outside the model's folder", location.string()));
  };
  if (location.is_absolute() || std::ranges::count(location, "..") > 0) {
    throw outside();
  }
  std::error_code failure;
  const fs::path folder = fs::canonical(fs::absolute(model).parent_path(), failure);
  const fs::path file = failure ? fs::path() : fs::canonical(folder / location, failure);
  if (!fs::is_regular_file(file, failure)) {
    throw InputError(fmt::format("the external data '{}' is missing: it belongs beside the model",
                                 location.string()));
  }
  if (std::ranges::mismatch(folder, file).in1 != folder.end()) {
    throw outside();
  }
  return file;
}

std::uint64_t count_in(const std::map<std::string, std::string>& entries, const std::string& key,
                       std::uint64_t count) {
  if (const auto entry = entries.find(key); entry != entries.end()) {
    const std::string& text = entry->second;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (failure != std::errc{} || end != text.data() + text.size()) {
      throw InputError(fmt::format("the external data has the {} '{}'", key, text));
    }
  }
  return count;
}

}  // namespace

std::string read_external_data(const fs::path& model,
                               const std::map<std::string, std::string>& entries,
                               std::size_t bytes) {
  if (!entries.contains("location") || count_in(entries, "length", bytes) != bytes) {
    throw InputError("the external data has no location, or a length that does not fit the shape");
  }
  const std::string& location = entries.at("location");
  const std::uint64_t offset = count_in(entries, "offset", 0);
  std::ifstream stream(file_beside(model, location), std::ios::binary | std::ios::ate);
  const auto size = static_cast<std::uint64_t>(stream.tellg());
  if (stream && (offset > size || bytes > size - offset)) {
    throw InputError(fmt::format("the external data '{}' is cut off", location));
  }
  std::string data(stream ? bytes : 0, '\0');
  if (!stream.seekg(static_cast<std::streamoff>(offset)).read(data.data(), std::ssize(data))) {
    throw InputError(fmt::format("the external data '{}' cannot be read", location));
  }
  return data;
}

}  // namespace dualgraph::onnx_io
