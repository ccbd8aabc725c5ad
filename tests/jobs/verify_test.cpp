#include <gtest/gtest.h>

#include <cstdlib>
#include <limits>
#include <set>

#include "dualgraph/graph_jobs.hpp"
#include "io/networks/network_file.hpp"
#include "jobs/build/graph_schema.hpp"
#include "parallel/team.hpp"
#include "support/graph_facts.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/random_networks.hpp"
#include "support/scratch_folder.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

using std::to_string;

class VerifyTest : public ::testing::Test {
 protected:
  VerifyTest() {
    std::string name = scratch_.path() / "graph.h5";
    ranks_.broadcast(name);
    file_ = name;
  }

  void choose_known(const std::string& name) {
    const KnownGraph known = known_graph(name);
    network_ = read_network(known.network_file);
    domain_ = parse_box(known.box, network_.inputs());
    graph_ = known.graph;
  }

  /// The neurons are y, x and x + y - 1, in [-2, 2]^2. Only 001 is no region.
  void choose_triangle() {
    network_ = relu_network({{{0, 1, 0}, {1, 0, 0}, {1, 1, -1}}});
    domain_ = Domain::cube(2, -2, 2);
    graph_ = hamming_graph({"000", "010", "011", "100", "101", "110", "111"});
  }

  void write_graph_file(const SmallGraph& graph, const std::vector<int>& neurons) {
    ResultWriter writer(world_.job, file_store(file_), {});
    header_.regions = graph.regions.size();
    header_.edges = graph.edges.size();
    header_.has_witnesses = !witnesses_.empty();
    begin_graph(writer, {network_, domain_}, header_);
    const SmallGraph own = ranks_.is_root() ? graph : SmallGraph();
    const std::size_t width = bytes_for(network_.bits());
    std::vector<std::uint8_t> patterns(own.regions.size() * width);
    for (std::size_t row = 0; row < own.regions.size(); ++row) {
      pack(signs_from_text(own.regions[row]), std::span(patterns).subspan(row * width, width));
    }
    std::vector<std::uint64_t> pairs;
    for (const auto& [from, to] : own.edges) {
      pairs.insert(pairs.end(), {from, to});
    }
    const auto first_rows = [](std::uint64_t count) {
      return std::vector<RowRange>(count > 0 ? 1 : 0, {0, count});
    };
    writer.write("regions/nsv", first_rows(own.regions.size()), patterns);
    writer.write("edges/pairs", first_rows(own.edges.size()), pairs);
    writer.write("edges/neuron", first_rows(own.edges.size()),
                 std::span(neurons).first(own.edges.size()));
    if (header_.has_witnesses) {
      writer.write("regions/witness", first_rows(own.regions.size()),
                   std::span(witnesses_).first(own.regions.size() * network_.inputs()));
    }
    writer.commit();
  }

  /// "done", or the fault.
  std::string verdict(const SmallGraph& graph, const std::vector<int>& neurons) {
    write_graph_file(graph, neurons);
    const std::string outcome = outcome_of(
        [&] { summary_ = verify(read_graph(file_, world_.context), options_, world_.context); });
    const std::string lead = "failed: " + file_.string() + " fails the check: ";
    return outcome.starts_with(lead) ? outcome.substr(lead.size()) : outcome;
  }

  std::string verdict(const SmallGraph& graph) { return verdict(graph, edge_neurons(graph)); }

  /// A domain without an interior has no graph to check.
  void expect_search_passes() {
    const std::string searched = outcome_of(
        [&] { graph_ = collect_graph(*make_search(network_, domain_), network_.bits()); });
    if (!searched.starts_with("bad input")) {
      EXPECT_EQ(searched, "done");
      EXPECT_EQ(verdict(graph_), "done");
    }
  }

  World world_;
  const Team& ranks_ = world_.ranks;
  ScratchFolder scratch_;
  Network network_{{1}};
  Domain domain_;
  SmallGraph graph_;
  GraphHeader header_;
  std::vector<double> witnesses_;
  VerifyOptions options_;
  VerifyResult summary_;
  std::filesystem::path file_;
};

SmallGraph without_region(SmallGraph graph, std::size_t region) {
  graph.regions.erase(graph.regions.begin() + static_cast<std::ptrdiff_t>(region));
  std::erase_if(graph.edges,
                [&](auto edge) { return edge.first == region || edge.second == region; });
  for (auto& [from, to] : graph.edges) {
    from -= from > region ? 1 : 0;
    to -= to > region ? 1 : 0;
  }
  return graph;
}

TEST_F(VerifyTest, PassesTheKnownGraphs) {
  for (const std::string& name : known_graph_names()) {
    choose_known(name);
    EXPECT_EQ(verdict(graph_), "done") << name;
    EXPECT_EQ(summary_.checked_regions, graph_.regions.size());
    EXPECT_EQ(summary_.checked_edges, graph_.edges.size());
  }
}

TEST_F(VerifyTest, NamesWhatIsMissingFromDegenerateGraphs) {
  for (const char* name : {"slivers", "zero-bias", "copied-negated-dead", "decimals"}) {
    choose_known(name);
    const std::size_t region = graph_.regions.size() / 2;
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, "a region is missing: " + graph_.regions[region],
                        verdict(without_region(graph_, region)));
    const auto [from, to] = graph_.edges.back();
    graph_.edges.pop_back();
    EXPECT_EQ(verdict(graph_), "an edge is missing: regions " + to_string(from) + " and " +
                                   to_string(to) + " share a facet");
  }
}

TEST_F(VerifyTest, NamesAnAddedOrAlteredRegion) {
  choose_triangle();
  EXPECT_EQ(verdict(graph_), "done");
  SmallGraph added = graph_;
  added.regions.insert(added.regions.begin() + 1, "001");
  for (auto& [from, to] : added.edges) {
    from += from > 0 ? 1 : 0;
    ++to;
  }
  EXPECT_EQ(verdict(added), "region 1 has no interior; its pattern is 001");
  graph_.regions[1] = "001";
  EXPECT_EQ(verdict(graph_), "edge 0 (0, 1) leads to region 1, which has no interior");
  EXPECT_EQ(verdict({}), "it has no regions");
}

TEST_F(VerifyTest, NamesAnAddedOrAlteredEdge) {
  choose_triangle();
  std::vector<int> neurons = edge_neurons(graph_);
  neurons[0] = 2;
  EXPECT_EQ(verdict(graph_, neurons),
            "edge 0 (0, 1) names neuron 2, but the lowest that differs is 1");
  graph_.edges.insert(graph_.edges.begin() + 2, {0, 5});  // they meet in a point
  EXPECT_EQ(verdict(graph_), "edge 2 (0, 5) joins regions that share no facet");
  graph_.edges.erase(graph_.edges.begin() + 1);
  EXPECT_EQ(verdict(graph_), "edge 1 (0, 5) joins regions that share no facet");
}

TEST_F(VerifyTest, NamesTheFirstMalformedRow) {
  choose_triangle();
  const std::vector<int> neurons = edge_neurons(graph_);
  const auto with_region = [&](std::size_t row, const std::string& pattern) {
    SmallGraph graph = graph_;
    graph.regions[row] = pattern;
    graph.regions.back() = "000";
    return verdict(graph, neurons);
  };
  EXPECT_EQ(with_region(3, "011"), "region 3 repeats the one before it");
  EXPECT_EQ(with_region(3, "001"), "region 3 is out of order");
  EXPECT_EQ(with_region(3, "1001"), "region 3 has a bit set after its last neuron");
  const auto with_edge = [&](std::size_t from, std::size_t to) {
    SmallGraph graph = graph_;
    graph.edges[3] = {from, to};
    graph.edges.back() = {0, 0};
    return verdict(graph, neurons);
  };
  EXPECT_EQ(with_edge(1, 2), "edge 3 (1, 2) repeats the one before it");
  EXPECT_EQ(with_edge(0, 6), "edge 3 (0, 6) is out of order");
  EXPECT_EQ(with_edge(5, 1), "edge 3 (5, 1) does not lead from a lower to a higher region");
  EXPECT_TRUE(with_edge(1, 7).starts_with("edge 3 is invalid"));
}

TEST_F(VerifyTest, RequiresOnlyWhatTheFileClaims) {
  choose_known("non-neighbours");
  SmallGraph hamming = hamming_graph(graph_.regions);
  EXPECT_NE(verdict(hamming), "done");
  header_.edge_mode = EdgeMode::hamming;
  EXPECT_EQ(verdict(hamming), "done");
  hamming.edges.pop_back();
  EXPECT_TRUE(verdict(hamming).ends_with("differ in one bit"));
  header_.edge_mode = EdgeMode::none;
  EXPECT_EQ(verdict({graph_.regions, {}}), "done");
  EXPECT_TRUE(verdict(without_region({graph_.regions, {}}, 1)).starts_with("a region is missing"));
  header_.edge_mode = EdgeMode::exact;
  header_.complete = false;
  EXPECT_EQ(verdict(without_region(graph_, 1)), "done");
}

TEST_F(VerifyTest, ChecksWitnesses) {
  choose_triangle();
  const double none = std::numeric_limits<double>::quiet_NaN();
  witnesses_ = {-1, -1, 0.5, -1, 1.9, -0.1, none, none, -0.1, 1.9, 0.25, 0.25, 1, 1};
  EXPECT_EQ(verdict(graph_), "done");
  EXPECT_EQ(summary_.checked_witnesses, 6U);
  for (const double wrong : {0.0, 2.0, -1.0, none}) {
    witnesses_.back() = wrong;
    EXPECT_EQ(verdict(graph_), "region 6 does not have its witness in its interior");
  }
}

TEST_F(VerifyTest, SamplesDistinctRegionsBySeed) {
  choose_triangle();
  options_.sample = 100;
  EXPECT_EQ(verdict(graph_), "done");
  EXPECT_EQ(summary_.checked_regions, 7U);
  graph_.edges.pop_back();
  std::set<std::string> single;
  for (options_.seed = 0; options_.seed < 12; ++options_.seed) {
    options_.sample = 6;  // so at least one end of the edge
    EXPECT_NE(verdict(graph_), "done");
    options_.sample = 1;
    const std::string alone =
        outcome_of([&] { verify(read_graph(file_, {}), options_, {.threads = 1}); });
    EXPECT_EQ(
        outcome_of([&] { verify(read_graph(file_, world_.context), options_, world_.context); }),
        alone);
    single.insert(alone);
  }
  EXPECT_EQ(single.size(), 2U);
}

TEST_F(VerifyTest, RefusesWhatIsNoGraph) {
  file_ = known_graph("slivers").network_file;
  EXPECT_TRUE(outcome_of([&] {
                verify(read_graph(file_, world_.context), options_, world_.context);
              }).starts_with("bad input"));
}

/// Set DUALGRAPH_RANDOM_CASES for a longer run.
TEST_F(VerifyTest, AgreesWithTheSearchOnRandomNetworks) {
  const char* cases = std::getenv("DUALGRAPH_RANDOM_CASES");
  for (std::uint64_t seed = 0; seed < (cases != nullptr ? std::stoull(cases) : 25); ++seed) {
    SCOPED_TRACE("seed " + to_string(seed));
    const RandomCase random = degenerate_case(seed);
    domain_ = random.domain;
    network_ = relu_network(random.layers);
    expect_search_passes();
    SCOPED_TRACE("branching");
    network_ = branching_network(seed, domain_.inputs());
    expect_search_passes();
  }
}

}  // namespace
}  // namespace dualgraph::testing
