
#include <gtest/gtest.h>

#include "dualgraph/build.hpp"
#include "dualgraph/distance_jobs.hpp"
#include "jobs/build/graph_schema.hpp"
#include "support/graph_facts.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"
#include "support/serial_bfs.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

using Ids = std::vector<std::uint64_t>;

class DistanceTest : public ::testing::Test {
 protected:
  DistanceTest() { ranks_.broadcast(file_); }

  Graph build_known(const std::string& name) {
    const KnownGraph known = known_graph(name);
    small_ = known.graph;
    BuildOptions options;
    options.network = known.network_file;
    options.box = known.box;
    options.output = file_;
    build(options, MPI_COMM_WORLD);
    return read_graph(file_, world_.context);
  }

  /// The error for a file with these rows, without the file's name.
  std::string refusal(const std::vector<std::uint8_t>& patterns,
                      const std::vector<std::uint64_t>& pairs, GraphHeader header = {}) {
    const Network network = relu_network({{{1, 0}, {1, -1}}});
    const Domain domain = Domain::cube(1, -2, 2);
    header.regions = patterns.size();
    header.edges = pairs.size() / 2;
    ResultWriter writer(world_.job, file_store(file_), {});
    begin_graph(writer, {network, domain}, header);
    const RowRange regions{0, ranks_.is_root() ? header.regions : 0};
    const RowRange edges{0, ranks_.is_root() ? header.edges : 0};
    writer.write("regions/nsv", regions, std::span(patterns).first(regions.count));
    writer.write("edges/pairs", edges, std::span(pairs).first(2 * edges.count));
    writer.write("edges/neuron", edges, std::vector<std::int32_t>(edges.count));
    writer.commit();
    const std::string outcome = outcome_of([&] {
      measure_distances(read_graph(file_, world_.context), Ids{}, Ids{}, {}, world_.context);
    });
    const std::string lead = "bad input: " + file_ + ": ";
    return outcome.starts_with(lead) ? outcome.substr(lead.size()) : outcome;
  }

  [[nodiscard]] int hamming(std::size_t one, std::size_t other) const {
    return static_cast<int>(differences(small_.regions[one], small_.regions[other]).size());
  }

  /// Checks every pair of regions, and returns their bin and Hamming distances.
  std::vector<std::pair<int, int>> measure_all_pairs(const Graph& graph) {
    const DistanceTable table = all_distances(small_);
    Ids from;
    Ids to;
    std::vector<int> bins;
    std::vector<int> hammings;
    std::vector<std::pair<int, int>> both;
    for (std::uint64_t one = 0; one < table.size(); ++one) {
      for (std::uint64_t other = 0; other < one; ++other) {
        from.push_back(one);
        to.push_back(other);
        both.emplace_back(bins.emplace_back(table[one][other]),
                          hammings.emplace_back(hamming(one, other)));
      }
    }
    const DistanceResult result =
        measure_distances(graph, from, to, {.pairwise = true}, world_.context);
    EXPECT_EQ(result.bin, bins);
    EXPECT_EQ(result.hamming, hammings);
    return both;
  }

  World world_;
  const Team& ranks_ = world_.ranks;
  ScratchFolder scratch_;
  std::string file_ = scratch_.path() / "graph.h5";
  SmallGraph small_;
};

TEST_F(DistanceTest, RegionsOneBitApartNeedNotTouch) {
  const Graph graph = build_known("non-neighbours");
  const auto false_edges = std::ranges::count_if(
      measure_all_pairs(graph), [](auto pair) { return pair.first > 1 && pair.second == 1; });
  EXPECT_GT(false_edges, 0);
  EXPECT_EQ(audit(graph, {.pairs = 0}, world_.context).false_edges, false_edges);
}

TEST_F(DistanceTest, EdgesOfSeveralBitsAreShortCuts) {
  const Graph graph = build_known("decimals");
  const auto pairs = measure_all_pairs(graph);
  const auto shorter =
      std::ranges::count_if(pairs, [](auto pair) { return pair.first < pair.second; });
  EXPECT_EQ(shorter, 2074);  // as SciPy counts them
  EXPECT_EQ(audit(graph, {.pairs = 0}, world_.context).multi_bit_edges, 6U);
  EXPECT_EQ(audit(graph, {.pairs = 0}, world_.context).hamming_pairs,
            hamming_graph(small_.regions).edges.size());

  const PairAudit sample = audit(graph, {13'000, 0}, world_.context).random_pairs;
  EXPECT_EQ(sample.pairs, 13'000U);
  EXPECT_NEAR(static_cast<double>(sample.bin_shorter) / 13'000,
              static_cast<double>(shorter) / static_cast<double>(pairs.size()), 0.04);

  EXPECT_EQ(audit(graph, {13'000, 0}, {.threads = 1}).random_pairs.bin_shorter, sample.bin_shorter);
  EXPECT_NE(audit(graph, {13'000, 1}, world_.context).random_pairs.bin_shorter, sample.bin_shorter);
}

TEST_F(DistanceTest, RefusesWhatIsNoWholeExactGraph) {
  using ::testing::IsSubstring;
  const std::vector<std::uint8_t> line{0x00, 0x80, 0xc0};
  EXPECT_EQ(refusal(line, {0, 1, 1, 2}), "done");
  for (const auto& pairs : {std::vector<std::uint64_t>{1, 2, 0, 1},
                            {0, 1, 0, 1},
                            {0, 1, 2, 1},
                            {0, 1, 1, 1},
                            {0, 1, 1, 3},
                            {0, 1}}) {
    EXPECT_PRED_FORMAT2(IsSubstring, "is damaged", refusal(line, pairs));
  }
  EXPECT_EQ(refusal({0x00, 0xc0, 0x80}, {0, 1, 1, 2}), "is damaged: region 2 is out of order");
  EXPECT_PRED_FORMAT2(IsSubstring, "is damaged", refusal({}, {}));
  GraphHeader header;
  header.edge_mode = EdgeMode::hamming;
  EXPECT_PRED_FORMAT2(IsSubstring, "`edges` hamming", refusal(line, {0, 1, 1, 2}, header));
  header.edge_mode = EdgeMode::none;
  EXPECT_PRED_FORMAT2(IsSubstring, "`edges` none", refusal(line, {}, header));
  header = {};
  header.complete = false;
  EXPECT_PRED_FORMAT2(IsSubstring, "only a part", refusal(line, {0, 1, 1, 2}, header));
}

}  // namespace
}  // namespace dualgraph::testing
