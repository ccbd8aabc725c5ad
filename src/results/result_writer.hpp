// How a job's ranks write one result to a store. They hand their rows to the first thread of their
// process, because HDF5 must not be called from two threads at once.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/overloaded.hpp"
#include "core/row_range.hpp"
#include "dualgraph/points.hpp"
#include "parallel/job.hpp"
#include "results/sink.hpp"

namespace dualgraph {

using Files = std::vector<std::filesystem::path>;

/// The files that a job's inputs were read from, which its output must not replace.
template <class... Inputs>
Files files_of(const Inputs&... inputs) {
  Files files;
  const auto add = [&](const Files& more) { files.insert(files.end(), more.begin(), more.end()); };
  const Overloaded add_input{[&](const Problem& problem) { add(problem.files); },
                             [&](const Points& points) { add(points.origin().files); },
                             [&](std::span<const ResultSource> sources) {
                               std::ranges::transform(sources, std::back_inserter(files),
                                                      &ResultSource::name);
                             }};
  (add_input(inputs), ...);
  return files;
}

/// Every call is collective, and throws on all ranks or none. Dropped before `commit`, it leaves no
/// file behind and an existing one as it was.
class ResultWriter {
 public:
  /// Throws InputError if the store cannot be written, so construct this before the long work.
  ResultWriter(const Job& job, const Store& store, const Files& inputs);

  /// Throws Error if the store could not hold that much at present.
  void require_room(std::uint64_t bytes);
  [[nodiscard]] bool has_room(std::uint64_t bytes);

  /// Lays out a result whose format is "dualgraph-" and `kind`. `describe` runs once in each
  /// process, and must give the same schema in all. Without a kind, it has no format and cannot be
  /// saved.
  void begin(const std::string& kind, const std::function<void(Schema&)>& describe);

  /// Fills this rank's rows of a reserved dataset, of which it may have none. The ranges ascend,
  /// and their values follow each other.
  void write(const std::string& dataset, std::span<const RowRange> ranges, Values values);
  void write(const std::string& dataset, RowRange rows, Values values) {
    write(dataset, std::span(&rows, 1), values);
  }
  template <class Value>
  void write(const std::string& dataset, const RowMap<Value>& rows) {
    std::vector<RowRange> ranges;
    std::vector<Value> values;
    for (const auto& [number, row] : rows) {
      append_range(ranges, {number, 1});
      values.insert(values.end(), row.begin(), row.end());
    }
    write(dataset, ranges, values);
  }

  /// Throws Error unless all reserved rows were written. Only the first thread gets the datasets.
  Datasets commit();
  /// After `commit`: waits until a file is on the disk. That is slow, so it is for jobs after which
  /// something that could recreate the file is deleted.
  void sync();

 private:
  void on_first_thread(const std::function<void()>& step) const;

  const Job& job_;
  std::unique_ptr<Sink> sink_;
  /// By reserved dataset: the rows that it has, and those that this process has written.
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> rows_;
};

}  // namespace dualgraph
