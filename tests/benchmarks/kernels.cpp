// The inner loops, one at a time. tools/benchmark.sh times whole jobs.
#include <benchmark/benchmark.h>

#include "cells/polyhedron.hpp"
#include "cells/sandwich_cell.hpp"
#include "graph/pattern_list.hpp"
#include "io/networks/network_file.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {
namespace {

Network bench_network(const std::string& name) {
  return read_network(data_file("bench/" + name + ".npz"));
}

/// Follows the active side of each neuron that has one, to a region.
SignVector descend(const Network& network, Polyhedron& polyhedron) {
  SignVector signs(words_for(network.bits()));
  for (std::size_t neuron = 0; neuron < network.bits(); ++neuron) {
    polyhedron.hyperplanes().follow(signs);
    const bool active = polyhedron.test({neuron, true}) == lp::Proof::has_interior;
    set_active(signs, neuron, active);
    if (active && polyhedron.test({neuron, false}) == lp::Proof::has_interior) {
      polyhedron.push({neuron, true});
    }
  }
  return signs;
}

void facet_by_dictionary(benchmark::State& state, const char* name, const char* box) {
  const Network network = bench_network(name);
  Polyhedron polyhedron(network, make_chart(network, parse_box(box, network.inputs())));
  descend(network, polyhedron);
  std::size_t wall = 0;
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(polyhedron.is_facet(wall++ % polyhedron.walls().size()));
  }
}

void affine_maps_of_a_layer(benchmark::State& state) {
  const Network network = bench_network("random-3-64-64-64-1");
  const Chart chart = make_chart(network, Domain::cube(3, -1, 1));
  Hyperplanes hyperplanes(network, chart);
  SignVector signs(words_for(network.bits()), 0x5555555555555555);
  while (state.KeepRunning()) {
    flip(signs, 0);
    hyperplanes.follow(signs);
    benchmark::DoNotOptimize(hyperplanes.rounded_layer(1).data(0));
  }
}

void preimage_in_a_box(benchmark::State& state) {
  const Network network = bench_network("emnist-196-11-11-15");
  const Domain box = Domain::cube(196, 0, 1);
  PreimageSearch preimages(FirstLayerImage::of(network, box, make_chart(network, box))->zonotope);
  std::vector<double> point(12, 0.03);
  while (state.KeepRunning()) {
    point[1] = -point[1];
    benchmark::DoNotOptimize(preimages.search(point));
  }
}

void look_up_a_pattern(benchmark::State& state) {
  std::vector<Word> words(1 << 20);
  std::ranges::generate(words, [next = Word{0}]() mutable { return next += 3; });
  const PatternList patterns(words, 1);
  std::size_t found = 0;
  while (state.KeepRunning()) {
    const Word target = words[(found + 2) % words.size()];
    found = patterns.floor({&target, 1}, 0, words.size(), found).value_or(0);
    benchmark::DoNotOptimize(found);
  }
}

BENCHMARK_CAPTURE(facet_by_dictionary, row_space, "emnist-196-11-11-15", "-inf:inf");
BENCHMARK_CAPTURE(facet_by_dictionary, small_box, "random-8-10-10-1", "-1:1");
BENCHMARK_CAPTURE(facet_by_dictionary, wide_box, "emnist-196-11-11-15", "0:1");
BENCHMARK(affine_maps_of_a_layer);
BENCHMARK(preimage_in_a_box);
BENCHMARK(look_up_a_pattern);

}  // namespace
}  // namespace dualgraph::testing
