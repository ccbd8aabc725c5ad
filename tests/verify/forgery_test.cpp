// Alters the known graphs in one place, and then puts ids, order and counts right again. The result
// is kept in memory, where there are no checksums, so only the prover can tell.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <numeric>

#include "core/random.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "jobs/build/graph_schema.hpp"
#include "network/network.hpp"
#include "support/outcome.hpp"
#include "support/problems.hpp"

namespace dualgraph::testing {
namespace {

/// Its regions and edges are in any order, and an edge to a region that is gone does not count.
struct Listing {
  explicit Listing(const SmallGraph& graph) : edges(graph.edges) {
    for (const std::string& text : graph.regions) {
      regions.push_back(signs_from_text(text));
    }
  }

  [[nodiscard]] bool has(const SignVector& pattern) const {
    return std::ranges::count(regions, pattern) > 0;
  }
  [[nodiscard]] bool joins(std::size_t from, std::size_t to) const {
    return std::ranges::count(edges, std::pair(from, to)) +
               std::ranges::count(edges, std::pair(to, from)) >
           0;
  }

  /// Puts it in the order of a file.
  void sort() {
    std::vector<std::size_t> order(regions.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t id) -> const SignVector& { return regions[id]; });
    std::erase_if(edges, [&](auto edge) {
      return regions[edge.first].empty() || regions[edge.second].empty();
    });
    std::vector<std::size_t> new_id(order.size());
    std::vector<SignVector> sorted;
    for (const std::size_t id : order) {
      new_id[id] = sorted.size();
      if (!regions[id].empty()) {
        sorted.push_back(regions[id]);
      }
    }
    regions = sorted;
    for (auto& edge : edges) {
      edge = std::minmax(new_id[edge.first], new_id[edge.second]);
    }
    std::ranges::sort(edges);
  }

  std::vector<SignVector> regions;  ///< empty if it is gone
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  /// An edge that names the wrong neuron. In a compact graph, only its higher end does.
  std::optional<std::size_t> misnamed;
};

/// The datasets of a sorted listing.
struct Tables {
  Tables(const Listing& listing, std::size_t neurons, bool is_compact) {
    std::vector bits(listing.regions.size(), SignVector(words_for(neurons)));
    for (std::size_t row = 0; row < listing.edges.size(); ++row) {
      const auto [from, to] = listing.edges[row];
      const std::size_t neuron = first_difference(listing.regions[from], listing.regions[to]);
      const bool is_misnamed = row == listing.misnamed;
      if (is_compact && hamming_distance(listing.regions[from], listing.regions[to]) == 1) {
        flip(bits[from], neuron);
        flip(bits[to], is_misnamed ? unused_bit(listing, to, neurons) : neuron);
      } else {
        pairs.insert(pairs.end(), {from, to});
        names.push_back(static_cast<int>(is_misnamed ? (neuron + 1) % neurons : neuron));
      }
    }
    for (std::size_t region = 0; region < bits.size(); ++region) {
      append_packed(listing.regions[region], neurons, patterns);
      append_packed(bits[region], neurons, facets);
    }
  }

  /// An active neuron whose flip is no edge of the region, or else `neurons`.
  static std::size_t unused_bit(const Listing& listing, std::size_t region, std::size_t neurons) {
    for (std::size_t neuron = 0; neuron < neurons; ++neuron) {
      SignVector flipped = listing.regions[region];
      flip(flipped, neuron);
      if (!is_active(flipped, neuron) && !listing.has(flipped)) {
        return neuron;
      }
    }
    return neurons;
  }

  std::vector<std::uint8_t> patterns;
  std::vector<std::uint8_t> facets;
  std::vector<std::uint64_t> pairs;
  std::vector<int> names;
};

Graph stored(const Problem& problem, Listing listing, bool is_compact) {
  listing.sort();
  const Tables tables(listing, problem.network.bits(), is_compact);
  const Context context;
  Job::StopRequest stop;
  const Job job(solo_team(), context, stop);
  ResultWriter writer(job, {}, {});
  const RowRange regions{0, listing.regions.size()};
  const std::vector rows(tables.names.empty() ? 0 : 1, RowRange{0, tables.names.size()});
  begin_graph(writer, problem,
              {.regions = regions.count,
               .edges = listing.edges.size(),
               .is_compact = is_compact,
               .jumps = is_compact ? tables.names.size() : 0});
  writer.write("regions/nsv", regions, tables.patterns);
  writer.write(is_compact ? "edges/jumps" : "edges/pairs", rows, tables.pairs);
  if (is_compact) {
    writer.write("regions/facets", regions, tables.facets);
  } else {
    writer.write("edges/neuron", rows, tables.names);
  }
  return Graph(writer.commit());
}

bool is_the_provers(const std::string& outcome) {
  return outcome.find("fails the check") != std::string::npos &&
         std::ranges::any_of(
             std::array{"has no interior", "a region is missing", "an edge is missing",
                        "share no facet", "names neuron", "gives no neighbour"},
             [&](const char* fault) { return outcome.find(fault) != std::string::npos; });
}

/// Each of its forgeries alters the listing at one region or edge, and returns false if it cannot.
struct Forger {
  bool remove_region(std::size_t region) {
    listing.regions[region].clear();
    return true;
  }

  bool change_bit(std::size_t region) {
    const SignVector pattern = unlisted_near(region);
    listing.regions[region] = pattern;
    return !pattern.empty();
  }

  bool add_lone_region(std::size_t region) {
    listing.regions.push_back(unlisted_near(region));
    return !listing.regions.back().empty();
  }

  /// It gets an edge to each region one bit away.
  bool add_joined_region(std::size_t region) {
    if (!add_lone_region(region)) {
      return false;
    }
    for (std::size_t other = 0; other < listing.regions.size(); ++other) {
      if (hamming_distance(listing.regions[other], listing.regions.back()) == 1) {
        listing.edges.emplace_back(other, listing.regions.size() - 1);
      }
    }
    return true;
  }

  /// To a stranger with as few other bits as any.
  bool add_edge(std::size_t region) {
    std::optional<std::size_t> best;
    const auto distance = [&](std::size_t other) {
      return hamming_distance(listing.regions[region], listing.regions[other]);
    };
    for (std::size_t at = 0, first = random.below(1000); at < listing.regions.size(); ++at) {
      const std::size_t other = (first + at) % listing.regions.size();
      if (other != region && (!best || distance(other) < distance(*best)) &&
          !listing.joins(region, other)) {
        best = other;
      }
    }
    listing.edges.emplace_back(region, best.value_or(0));
    return best.has_value();
  }

  bool remove_edge(std::size_t edge) {
    listing.edges.erase(listing.edges.begin() + static_cast<std::ptrdiff_t>(edge));
    return true;
  }

  bool move_edge(std::size_t edge) {
    const auto [from, to] = listing.edges[edge];
    return add_edge(random.below(2) == 0 ? from : to) && remove_edge(edge);
  }

  bool misname_edge(std::size_t edge) {
    const auto [from, to] = listing.edges[edge];
    listing.misnamed = edge;
    return !is_compact || (hamming_distance(listing.regions[from], listing.regions[to]) == 1 &&
                           Tables::unused_bit(listing, to, neurons) < neurons);
  }

  /// One bit away, or empty.
  SignVector unlisted_near(std::size_t region) {
    for (std::size_t at = 0, first = random.below(neurons); at < neurons; ++at) {
      SignVector pattern = listing.regions[region];
      flip(pattern, (first + at) % neurons);
      if (!listing.has(pattern)) {
        return pattern;
      }
    }
    return {};
  }

  Listing listing;
  std::size_t neurons;
  bool is_compact;
  Random& random;
};

struct Forgery {
  const char* name;
  bool (Forger::*apply)(std::size_t);
  bool is_at_edge;
};

class Forged : public ::testing::TestWithParam<Forgery> {
 protected:
  /// At every place of a small graph. The others get more places with DUALGRAPH_RANDOM_CASES.
  void expect_refusals(const Problem& problem, const Listing& truth, bool is_compact) {
    const std::size_t places = GetParam().is_at_edge ? truth.edges.size() : truth.regions.size();
    const bool is_small = truth.regions.size() <= 65;
    const std::size_t count = is_small ? places : std::min(places, 1 + random_cases() / 75);
    const std::size_t first = random_.below(places);
    for (std::size_t at = 0; at < count; ++at) {
      const std::size_t place = (first + at * places / count) % places;
      Forger forger{truth, problem.network.bits(), is_compact, random_};
      if ((forger.*GetParam().apply)(place)) {
        expect_refusal(stored(problem, forger.listing, is_compact), place);
      }
    }
  }

  void expect_refusal(const Graph& graph, std::size_t place) {
    const auto outcome_on = [&](std::size_t threads) {
      return outcome_of([&] { verify(graph, {}, {.threads = threads}); });
    };
    const std::string outcome = outcome_on(1);
    EXPECT_TRUE(is_the_provers(outcome)) << "at " << place << ": " << outcome;
    if (++refused_ % 20 == 0) {
      EXPECT_EQ(outcome_on(3), outcome);
    }
  }

  Random random_{1};
  std::size_t refused_ = 0;
};

Problem problem_in(const KnownGraph& known) {
  const Network network = read_network(known.network_file);
  return {network, parse_box(known.box, network.inputs())};
}

TEST(Unforged, GraphsPassInBothForms) {
  for (const std::string& name : known_graph_names()) {
    const KnownGraph known = known_graph(name);
    for (const bool is_compact : {false, true}) {
      const Graph graph = stored(problem_in(known), Listing(known.graph), is_compact);
      const VerifyResult result = verify(graph, {}, {.threads = 1});
      EXPECT_EQ(result.checked_edges, known.graph.edges.size()) << name;
      EXPECT_TRUE(result.not_checked.empty()) << name;
    }
  }
}

TEST_P(Forged, GraphsAreRefusedByTheProver) {
  for (const std::string& name : known_graph_names()) {
    const KnownGraph known = known_graph(name);
    for (const bool is_compact : {false, true}) {
      SCOPED_TRACE(name + (is_compact ? ", compact" : ""));
      expect_refusals(problem_in(known), Listing(known.graph), is_compact);
    }
  }
  std::cout << refused_ << " forgeries\n";
  EXPECT_GT(refused_, 100U);
}

INSTANTIATE_TEST_SUITE_P(
    Forgeries, Forged,
    ::testing::Values(Forgery{"remove_region", &Forger::remove_region, false},
                      Forgery{"change_bit", &Forger::change_bit, false},
                      Forgery{"add_lone_region", &Forger::add_lone_region, false},
                      Forgery{"add_joined_region", &Forger::add_joined_region, false},
                      Forgery{"add_edge", &Forger::add_edge, false},
                      Forgery{"remove_edge", &Forger::remove_edge, true},
                      Forgery{"move_edge", &Forger::move_edge, true},
                      Forgery{"misname_edge", &Forger::misname_edge, true}),
    [](const ::testing::TestParamInfo<Forgery>& tested) { return tested.param.name; });

}  // namespace
}  // namespace dualgraph::testing
