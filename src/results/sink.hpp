// What a `Store` opens: the place that one result streams to.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "parallel/team.hpp"
#include "results/schema.hpp"

namespace dualgraph {

/// Only the first thread of each process has one. Every call is collective among the processes, and
/// throws on all or none. Dropped before `commit`, it leaves nothing behind.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Throws if it could not hold that much at present.
  virtual void require_room(std::uint64_t /*bytes*/) {}
  virtual void create(Schema schema) = 0;
  /// Fills some rows of a reserved dataset. The ranges ascend, and their values follow each other.
  virtual void write(const std::string& dataset, std::span<const RowRange> ranges,
                     Values values) = 0;
  virtual Datasets commit() = 0;
  /// After `commit`: waits until the result is on the disk.
  virtual void sync() {}
};

/// Every process gets the whole result.
std::unique_ptr<Sink> make_memory_sink(const Team& processes);

/// The schema, with all its values, of a result in memory. Null for one in a file.
const Schema* schema_in_memory(const Datasets& datasets);

}  // namespace dualgraph
