// A result's groups, attributes and datasets. A small dataset comes with its values, and a large
// one is only reserved, to be filled row by row. A store takes its size and its layout from this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "dualgraph/datasets.hpp"

namespace dualgraph {

constexpr std::size_t bytes_of(NumberType type) {
  if (type == NumberType::uint8) {
    return 1;
  }
  return type == NumberType::int32 || type == NumberType::uint32 ? 4 : 8;
}

/// A view of numbers in memory.
struct Values {
  Values() = default;
  Values(NumberType its_type, const void* its_data, std::size_t its_count)
      : type(its_type), data(its_data), count(its_count) {}
  template <class Contiguous>
  Values(const Contiguous& values)
      : Values(number_type_of<typename Contiguous::value_type>(), values.data(), values.size()) {}

  NumberType type = NumberType::uint8;
  const void* data = nullptr;
  std::size_t count = 0;
};

/// A group, or a dataset.
struct Schema {
  struct Text {
    std::string text;
    /// A remark has no checksum, so that files that differ only in their remarks differ in no other
    /// attribute.
    bool is_remark = false;
  };
  using Attribute = std::variant<Text, double, std::size_t, std::vector<std::size_t>>;

  struct Table {
    NumberType type = NumberType::uint8;
    Shape shape;
    std::optional<std::vector<std::byte>> bytes = {};  ///< absent while it is only reserved
    bool is_compressed = false;                        ///< in a file, for rows of bytes
  };

  std::map<std::string, Attribute> attributes;
  std::map<std::string, Schema> members;
  std::optional<Table> table;  ///< absent for a group

  /// Finds or makes a member, and the groups on the way to it.
  Schema& operator[](const std::string& path);

  Schema& reserve(const std::string& path, NumberType type, const Shape& shape);
  Schema& write(const std::string& path, const Shape& shape, Values values);
  Schema& write(const std::string& path, Values values) {
    return write(path, {values.count}, values);
  }

  void set_text(const std::string& name, std::string text) {
    attributes[name] = Text{std::move(text)};
  }
  void set_real(const std::string& name, double value) { attributes[name] = value; }
  void set_count(const std::string& name, std::size_t count) { attributes[name] = count; }
  void set_counts(const std::string& name, std::span<const std::size_t> counts) {
    attributes[name] = std::vector(counts.begin(), counts.end());
  }

  /// Its size in a file, or a little more.
  [[nodiscard]] std::uint64_t bytes() const;
  /// The size of its datasets' values alone.
  [[nodiscard]] std::uint64_t value_bytes() const;

  /// Calls `visit(path, table)` for each dataset below it.
  template <class Visit>
  void for_each_table(const Visit& visit, const std::string& prefix = "") const {
    for (const auto& [name, member] : members) {
      if (member.table) {
        visit(prefix + name, *member.table);
      }
      member.for_each_table(visit, prefix + name + "/");
    }
  }
};

}  // namespace dualgraph
