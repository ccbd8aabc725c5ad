#include "support/problems.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "core/random.hpp"
#include "io/networks/network_file.hpp"
#include "support/random_networks.hpp"
#include "support/window_networks.hpp"

namespace dualgraph::testing {

Network with_outputs(Network network, std::uint64_t seed) {
  Random random(seed);
  const std::size_t outputs = 1 + random.below(3);
  const auto draw = [&](std::size_t count) {
    std::vector<double> values(count);
    std::ranges::generate(values, [&] {
      return seed % 3 == 0 ? random.between(-1, 1) : static_cast<double>(random.below(3)) - 1;
    });
    return values;
  };
  DenseMap weights{outputs, network.outputs(), draw(outputs * network.outputs())};
  network.add_dense("output", std::move(weights), draw(outputs));
  return network;
}

std::uint64_t random_cases() {
  const char* text = std::getenv("DUALGRAPH_RANDOM_CASES");
  return text != nullptr ? std::stoull(text) : 150;
}

void for_each_problem(const std::function<void(const Problem&, const SmallGraph&)>& check) {
  for (const std::string& name : known_graph_names()) {
    SCOPED_TRACE(name);
    const KnownGraph known = known_graph(name);
    const Network network = read_network(known.network_file);
    check({network, parse_box(known.box, network.inputs())}, known.graph);
  }
  for (std::uint64_t seed = 0; seed < random_cases() && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const auto [layers, domain] = degenerate_case(seed);
    const Problem problem{
        with_outputs(
            seed % 4 == 3 ? branching_network(seed, domain.inputs()) : relu_network(layers), seed),
        domain};
    check(problem, collect_graph(*make_search(problem.network, domain), problem.network.bits()));
  }
  for (std::uint64_t seed = 0; seed < random_cases() / 3 && !::testing::Test::HasFailure();
       ++seed) {
    SCOPED_TRACE("windows " + std::to_string(seed));
    const Problem windowed = windowed_problem(seed);
    const Problem problem{with_outputs(windowed.network, seed), windowed.domain};
    check(problem,
          collect_graph(*make_search(problem.network, problem.domain), problem.network.bits()));
  }
}

std::size_t id_in(const SmallGraph& graph, SignView pattern) {
  const std::string text = to_text(pattern, graph.regions.front().size());
  const auto found = std::ranges::lower_bound(graph.regions, text);
  return found != graph.regions.end() && *found == text ? found - graph.regions.begin()
                                                        : graph.regions.size();
}

}  // namespace dualgraph::testing
