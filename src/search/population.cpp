#include "search/population.hpp"

#include <algorithm>
#include <cassert>

#include "core/random.hpp"

namespace dualgraph {
namespace {

/// Each step replays every prefix, so steps should be long, but the cells that are thinned away are
/// wasted work. So a step's length adapts until the population grows by a factor between these.
constexpr std::size_t least_growth = 2;
constexpr std::size_t most_growth = 8;

/// One cell from each stretch of the file order, so that the survivors are spread over the tree.
/// A fixed stride would not do: after a few full layers it picks the same last bits every time.
void thin(std::vector<Prefix>& cells, std::size_t size, Random& random) {
  assert(size > 0 && size < cells.size());
  std::vector<Prefix> kept;
  kept.reserve(size);
  for (std::size_t index = 0; index < size; ++index) {
    kept.push_back(cells[(index * cells.size() + random.below(cells.size())) / size]);
  }
  cells = std::move(kept);
}

}  // namespace

std::optional<std::vector<Prefix>> refine_all(RegionSearch& search, std::span<const Prefix> cells,
                                              std::size_t length, std::size_t most,
                                              const std::function<void()>& on_cell) {
  std::vector<Prefix> parts;
  for (const Prefix& cell : cells) {
    auto found = search.refine(cell, length, most - parts.size());
    if (on_cell) {
      on_cell();
    }
    if (!found) {
      return std::nullopt;
    }
    std::ranges::move(*found, std::back_inserter(parts));
  }
  return parts;
}

Population grow_population(RegionSearch& search, std::size_t neurons,
                           const PopulationOptions& options) {
  Random random(options.seed);
  Population population{.sample = {Prefix::root(neurons)}};
  std::vector<Prefix>& cells = population.sample;
  for (std::size_t length = 0, step = 2;
       length < neurons && population.regions <= options.enough;) {
    step = std::min(step, neurons - length);
    auto parts =
        refine_all(search, cells, length + step, most_growth * options.size, options.on_cell);
    if (!parts) {
      step /= 2;
      continue;
    }
    length += step;
    step *= parts->size() < least_growth * std::max(cells.size(), options.size) ? 2 : 1;
    population.regions =
        population.regions * static_cast<double>(parts->size()) / static_cast<double>(cells.size());
    cells = std::move(*parts);
    if (cells.size() > options.size) {
      thin(cells, options.size, random);
    }
  }
  return population;
}

}  // namespace dualgraph
