#include "io/npz_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "dualgraph/error.hpp"
#include "io/npy.hpp"

namespace dualgraph {
namespace {

constexpr std::string_view expected_arrays = "a network has the arrays W1, b1, W2, b2, ...";

bool names_a_layer(std::string_view name) {
  return name.size() > 1 && (name[0] == 'W' || name[0] == 'b') && name[1] != '0' &&
         name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

std::size_t count_layers(const std::vector<std::string>& names) {
  if (const auto stray = std::ranges::find_if_not(names, names_a_layer); stray != names.end()) {
    throw InputError(fmt::format("has an unexpected array '{}'; {}", *stray, expected_arrays));
  }
  std::set<std::string> unused(names.begin(), names.end());
  std::size_t layers = 0;
  while (layers == 0 || !unused.empty()) {
    ++layers;
    for (const std::string& name : {fmt::format("W{}", layers), fmt::format("b{}", layers)}) {
      if (unused.erase(name) == 0) {
        throw InputError(fmt::format("has no array '{}'; {}", name, expected_arrays));
      }
    }
  }
  return layers;
}

DenseMap read_weights(const ZipArchive& archive, std::size_t layer) {
  Array array = read_npz_array(archive, fmt::format("W{}", layer));
  if (array.shape.size() != 2) {
    throw InputError(fmt::format("array 'W{}' has the shape {}, not [outputs, inputs]", layer,
                                 describe(array.shape)));
  }
  return {array.shape[0], array.shape[1], std::move(array.values)};
}

/// Takes a row or a column too, and a scalar for one output.
std::vector<double> read_bias(const ZipArchive& archive, std::size_t layer, const DenseMap& map) {
  Array array = read_npz_array(archive, fmt::format("b{}", layer));
  const auto long_axes = std::ranges::count_if(array.shape, [](auto extent) { return extent > 1; });
  if (long_axes > 1 || array.values.size() != map.rows) {
    throw InputError(fmt::format(
        "array 'b{0}' has the shape {1}, but 'W{0}' has {2} rows{3}", layer, describe(array.shape),
        map.rows,
        array.values.size() == map.columns ? "; is it transposed? W is [outputs, inputs]" : ""));
  }
  return std::move(array.values);
}

}  // namespace

Network read_npz_network(const ZipArchive& archive, double slope) {
  const std::size_t layers = count_layers(array_names(archive));
  DenseMap weights = read_weights(archive, 1);
  Network network({weights.columns});
  for (std::size_t layer = 1; layer <= layers; ++layer) {
    if (layer > 1) {
      network.add_rectifier(fmt::format("relu{}", layer - 1), slope);
      weights = read_weights(archive, layer);
    }
    std::vector<double> bias = read_bias(archive, layer, weights);
    network.add_dense(fmt::format("dense{}", layer), std::exchange(weights, {}), std::move(bias));
  }
  return network;
}

}  // namespace dualgraph
