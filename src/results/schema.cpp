#include "results/schema.hpp"

#include <cassert>

#include "core/text.hpp"
#include "network/shape.hpp"

namespace dualgraph {

Schema& Schema::operator[](const std::string& path) {
  Schema* found = this;
  for (const std::string_view step : split(path, '/')) {
    found = &found->members[std::string(step)];
  }
  return *found;
}

Schema& Schema::reserve(const std::string& path, NumberType type, const Shape& shape) {
  Schema& dataset = (*this)[path];
  assert(!dataset.table && dataset.members.empty());
  dataset.table = {type, shape};
  return dataset;
}

Schema& Schema::write(const std::string& path, const Shape& shape, Values values) {
  assert(size_of(shape) == values.count);
  Schema& dataset = reserve(path, values.type, shape);
  const auto* first = static_cast<const std::byte*>(values.data);
  dataset.table->bytes.emplace(first, first + values.count * bytes_of(values.type));
  return dataset;
}

std::uint64_t Schema::value_bytes() const {
  std::uint64_t sum = 0;
  for_each_table([&](const std::string& /*path*/, const Table& below) {
    sum += size_of(below.shape) * bytes_of(below.type);
  });
  return sum;
}

std::uint64_t Schema::bytes() const {
  constexpr std::uint64_t header_and_attributes = 640;
  std::uint64_t sum =
      header_and_attributes + (table ? size_of(table->shape) * bytes_of(table->type) : 0);
  for (const auto& [name, member] : members) {
    sum += member.bytes();
  }
  return sum;
}

}  // namespace dualgraph
