#include "results/result_writer.hpp"

#include <fmt/format.h>

#include "dualgraph/error.hpp"
#include "results/format.hpp"

namespace dualgraph {

ResultWriter::ResultWriter(const Job& job, const Store& store, const Files& inputs) : job_(job) {
  on_first_thread([&] {
    const Team& processes = job.ranks().processes();
    sink_ = store.open ? store.open(processes, inputs) : make_memory_sink(processes);
  });
}

void ResultWriter::on_first_thread(const std::function<void()>& step) const {
  job_.ranks().together([&] {
    if (job_.ranks().is_first_thread()) {
      step();
    }
  });
}

void ResultWriter::require_room(std::uint64_t bytes) {
  on_first_thread([&] { sink_->require_room(bytes); });
}

bool ResultWriter::has_room(std::uint64_t bytes) {
  try {
    require_room(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void ResultWriter::begin(const std::string& kind, const std::function<void(Schema&)>& describe) {
  Schema schema;
  on_first_thread([&] {
    if (!kind.empty()) {
      mark_result(schema, kind, job_.command_line());
    }
    describe(schema);
    schema.for_each_table([&](const std::string& path, const Schema::Table& table) {
      if (!table.bytes) {
        rows_[path] = {table.shape[0], 0};
      }
    });
  });
  on_first_thread([&] { sink_->create(std::move(schema)); });
}

void ResultWriter::write(const std::string& dataset, std::span<const RowRange> ranges,
                         Values values) {
  struct Part {
    std::span<const RowRange> ranges;
    Values values;
  };
  const Team& ranks = job_.ranks();
  // Only the parts of this process's threads point into its memory.
  const std::vector<Part> parts = ranks.gather(Part{ranges, values});
  on_first_thread([&] {
    for (const Part& part : std::span(parts).subspan(ranks.rank(), ranks.threads())) {
      sink_->write(dataset, part.ranges, part.values);
      rows_.at(dataset).second += rows_in(part.ranges);
    }
  });
}

Datasets ResultWriter::commit() {
  Datasets datasets;
  on_first_thread([&] {
    for (const auto& [path, rows] : rows_) {
      if (const std::uint64_t done = job_.ranks().processes().sum(rows.second);
          done != rows.first) {
        throw Error(fmt::format("{} of the {} rows of /{} were written", done, rows.first, path));
      }
    }
    datasets = sink_->commit();
  });
  return datasets;
}

void ResultWriter::sync() {
  on_first_thread([&] { sink_->sync(); });
}

}  // namespace dualgraph
