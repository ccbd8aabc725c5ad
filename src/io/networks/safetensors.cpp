#include "io/networks/safetensors.hpp"

#include <fmt/format.h>

#include <bit>
#include <fstream>
#include <map>

#include "io/input_file.hpp"
#include "io/json.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t header_length_bytes = 8;

std::string bytes_at(const std::filesystem::path& file, std::size_t first, std::size_t count) {
  if (first + count > file_size(file)) {
    throw InputError(
        fmt::format("is cut off: it needs {} bytes, but has {}", first + count, file_size(file)));
  }
  std::ifstream stream(file, std::ios::binary);
  std::string bytes(count, '\0');
  if (!stream.seekg(static_cast<std::streamoff>(first)).read(bytes.data(), std::ssize(bytes))) {
    throw InputError("cannot be read");
  }
  return bytes;
}

std::size_t bytes_per_value(const std::string& type) {
  const std::map<std::string, std::size_t> sizes{{"F16", 2}, {"BF16", 2}, {"F32", 4}, {"F64", 8}};
  if (!sizes.contains(type)) {
    throw InputError(fmt::format("has the type {}; use F16, BF16, F32 or F64", type));
  }
  return sizes.at(type);
}

Array read_safetensor(const std::filesystem::path& file, std::size_t data_start,
                      const Json& entry) {
  const std::string& type = entry.at("dtype").text();
  const std::size_t width = bytes_per_value(type);
  const Shape range = entry.at("data_offsets").counts();
  Array array{entry.at("shape").counts(), {}};
  const std::size_t length = checked_size(array.shape) * width;
  if (range.size() != 2 || range[0] + length != range[1]) {
    throw InputError(fmt::format("has the bytes {}, which do not fit its shape {}", describe(range),
                                 describe(array.shape)));
  }
  const std::string bytes = bytes_at(file, data_start + range[0], length);
  if (type != "BF16") {
    append_decoded(bytes, {ElementType::Kind::floating, width}, array.values);
    return array;
  }
  append_decoded(bytes, {ElementType::Kind::unsigned_integer, width}, array.values);
  for (double& value : array.values) {
    value = std::bit_cast<float>(static_cast<std::uint32_t>(value) << 16);
  }
  return array;
}

}  // namespace

bool looks_like_safetensors(std::string_view start) {
  return start.size() > header_length_bytes && start.substr(5, 4) == std::string_view("\0\0\0{", 4);
}

NamedArrays open_safetensors(const std::filesystem::path& file) {
  std::vector<double> length;
  append_decoded(bytes_at(file, 0, header_length_bytes),
                 {ElementType::Kind::unsigned_integer, header_length_bytes}, length);
  if (length[0] > most_text_bytes) {
    throw InputError(fmt::format("has a header above the limit of {} bytes", most_text_bytes));
  }
  const auto header_bytes = static_cast<std::size_t>(length[0]);
  const Json header = parse_json(bytes_at(file, header_length_bytes, header_bytes));
  std::vector<std::string> names;
  for (const Json::Member& member : header.members()) {
    if (member.key != "__metadata__") {
      names.push_back(member.key);
    }
  }
  return {names, [=](const std::string& name) {
            return about(fmt::format("tensor '{}'", name), [&] {
              return read_safetensor(file, header_length_bytes + header_bytes, header.at(name));
            });
          }};
}

}  // namespace dualgraph
