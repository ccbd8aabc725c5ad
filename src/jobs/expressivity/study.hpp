// The settings and the samples of an expressivity file, laid out as docs/files.md describes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "results/result_writer.hpp"
#include "topology/network_sample.hpp"
#include "topology/wasserstein.hpp"

namespace dualgraph {

struct Study {
  Sampling sampling;
  Order order = Order::first;
  bool keeps_points = false;
  std::optional<Shard> shard;

  /// The numbers of the samples that fall to the shard, or of all if there is none.
  [[nodiscard]] RowRange samples() const;
};

/// Throws InputError, naming the option.
void check_study(const Study& study);

/// The samples that one rank holds, by their number in the whole study.
using Samples = std::map<std::uint64_t, NetworkSample>;

/// Collective. Lays out the file, with whatever `lay_out_more` adds, and writes the
/// samples. Each must be on one rank.
void write_samples(const Team& ranks, ResultWriter& writer, const Study& study, const Samples& own,
                   const std::function<void(Schema&)>& lay_out_more);

/// These throw InputError, naming the file.
Study read_study(const Datasets& root);
Samples read_samples(const Datasets& root);

/// Throws InputError unless it is 1 or 2.
Order order_of(int order);

/// Points or bars as the rows of a dataset with two columns.
template <class Pair>
void append_pairs(const std::vector<Pair>& pairs, std::vector<double>& rows) {
  for (const auto& [first, second] : pairs) {
    rows.insert(rows.end(), {first, second});
  }
}

}  // namespace dualgraph
