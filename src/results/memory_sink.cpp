// A result in memory is its schema, with every dataset filled.
#include <fmt/format.h>

#include <algorithm>

#include "dualgraph/error.hpp"
#include "network/shape.hpp"
#include "results/sink.hpp"
#include "results/stored_node.hpp"

namespace dualgraph {
namespace {

/// Calls `visit` with a zero of that type.
template <class Visit>
void with_type(NumberType type, const Visit& visit) {
  const auto try_each = [&](auto... zeros) {
    ((number_type_of<decltype(zeros)>() == type ? visit(zeros) : void()), ...);
  };
  try_each(std::uint8_t{}, std::int32_t{}, std::uint32_t{}, std::int64_t{}, std::uint64_t{}, 0.0);
}

/// Throws Error rather than change a value.
void convert(Values from, NumberType type, void* to) {
  if (from.type == type) {
    std::copy_n(static_cast<const std::byte*>(from.data), from.count * bytes_of(type),
                static_cast<std::byte*>(to));
    return;
  }
  with_type(from.type, [&]<class From>(From /*zero*/) {
    with_type(type, [&]<class To>(To /*zero*/) {
      using Range = std::numeric_limits<To>;
      for (std::size_t at = 0; at < from.count; ++at) {
        const From value = static_cast<const From*>(from.data)[at];
        const auto wide = static_cast<long double>(value);  // It holds all 64-bit integers.
        if (!(wide >= Range::lowest() && wide <= Range::max()) || static_cast<To>(wide) != wide) {
          throw Error(fmt::format("the value {} does not fit the type that was asked for", value));
        }
        static_cast<To*>(to)[at] = static_cast<To>(value);
      }
    });
  });
}

std::size_t values_in_row(const Schema::Table& table) {
  return size_of({table.shape.begin() + 1, table.shape.end()});
}

void fill_rows(Schema::Table& table, std::span<const RowRange> ranges, Values values) {
  const std::size_t width = values_in_row(table);
  std::size_t done = 0;
  for (const auto [first, count] : ranges) {
    assert(first + count <= table.shape[0]);
    const auto* next = static_cast<const std::byte*>(values.data) + done * bytes_of(values.type);
    convert({values.type, next, count * width}, table.type,
            table.bytes->data() + first * width * bytes_of(table.type));
    done += count * width;
  }
  assert(done == values.count);
}

class MemoryNode final : public StoredNode {
 public:
  MemoryNode(std::shared_ptr<const Schema> schema, std::string path)
      : schema_(std::move(schema)), path_(std::move(path)) {}

  [[nodiscard]] const Schema& schema() const { return *schema_; }
  [[nodiscard]] std::string path() const override { return path_.empty() ? "/" : path_; }

  [[nodiscard]] std::shared_ptr<const StoredNode> member(const std::string& name) const override {
    const auto found = schema_->members.find(name);
    return found == schema_->members.end()
               ? nullptr
               : std::make_shared<MemoryNode>(
                     std::shared_ptr<const Schema>(schema_, &found->second), path_ + "/" + name);
  }

  [[nodiscard]] std::vector<std::string> dataset_paths() const override {
    std::vector<std::string> paths;
    schema_->for_each_table([&](const std::string& below, const auto&) { paths.push_back(below); });
    return paths;
  }

  [[nodiscard]] bool is_dataset() const override { return schema_->table.has_value(); }
  [[nodiscard]] Shape shape() const override { return table().shape; }

  void read(std::optional<RowRange> rows, NumberType type, void* values) const override {
    const auto [first, count] = rows.value_or(RowRange{0, table().shape[0]});
    const std::size_t width = values_in_row(table());
    convert({table().type, table().bytes->data() + first * width * bytes_of(table().type),
             count * width},
            type, values);
  }

  [[nodiscard]] bool has_attribute(const std::string& name) const override {
    return schema_->attributes.contains(name);
  }
  [[nodiscard]] bool has_text(const std::string& name) const override {
    return find<Schema::Text>(name) != nullptr;
  }
  [[nodiscard]] std::string text(const std::string& name) const override {
    return get<Schema::Text>(name, "a text").text;
  }
  [[nodiscard]] double real(const std::string& name) const override {
    const auto* count = find<std::size_t>(name);
    return count ? static_cast<double>(*count) : get<double>(name, "one number");
  }
  [[nodiscard]] std::vector<std::size_t> counts(const std::string& name) const override {
    const auto* count = find<std::size_t>(name);
    return count ? std::vector{*count} : get<std::vector<std::size_t>>(name, "an integer");
  }

 private:
  [[nodiscard]] const Schema::Table& table() const {
    if (!schema_->table) {
      throw Error(fmt::format("{} is no dataset", path()));
    }
    return *schema_->table;
  }

  template <class Kind>
  [[nodiscard]] const Kind* find(const std::string& name) const {
    return has_attribute(name) ? std::get_if<Kind>(&schema_->attributes.at(name)) : nullptr;
  }

  template <class Kind>
  [[nodiscard]] const Kind& get(const std::string& name, std::string_view kind) const {
    if (const Kind* found = find<Kind>(name)) {
      return *found;
    }
    throw Error(fmt::format("the attribute '{}' of {} is {}", name, path(),
                            has_attribute(name) ? fmt::format("not {}", kind) : "missing"));
  }

  std::shared_ptr<const Schema> schema_;
  std::string path_;
};

class MemorySink final : public Sink {
 public:
  explicit MemorySink(const Team& processes) : processes_(processes) {}

  void create(Schema schema) override {
    processes_.together([&] {
      schema_ = std::make_shared<Schema>(std::move(schema));
      schema_->for_each_table([&](const std::string& path, const Schema::Table& table) {
        if (!table.bytes) {
          (*schema_)[path].table->bytes.emplace(size_of(table.shape) * bytes_of(table.type));
        }
      });
    });
  }

  void write(const std::string& dataset, std::span<const RowRange> ranges, Values values) override {
    Schema::Table& table = (*schema_)[dataset].table.value();
    if (processes_.size() == 1) {
      fill_rows(table, ranges, values);
      return;
    }
    Bytes own;
    processes_.together([&] {
      own.resize(values.count * bytes_of(table.type));
      convert(values, table.type, own.data());
    });
    const Bytes all = processes_.concatenate<std::byte>(own).items;
    fill_rows(table, processes_.concatenate(ranges).items,
              {table.type, all.data(), all.size() / bytes_of(table.type)});
  }

  Datasets commit() override {
    return {std::make_shared<MemoryNode>(std::move(schema_), ""), "the result in memory"};
  }

 private:
  const Team& processes_;
  std::shared_ptr<Schema> schema_;
};

}  // namespace

std::unique_ptr<Sink> make_memory_sink(const Team& processes) {
  return std::make_unique<MemorySink>(processes);
}

const Schema* schema_in_memory(const Datasets& datasets) {
  const auto* node = dynamic_cast<const MemoryNode*>(&datasets.node());
  return node != nullptr ? &node->schema() : nullptr;
}

}  // namespace dualgraph
