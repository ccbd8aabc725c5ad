#include "support/peers/peers.hpp"

#include <fmt/format.h>
#include <wasserstein.h>

#include <algorithm>
#include <cstdio>

#include "support/scratch_folder.hpp"

namespace dualgraph::testing {

Diagrams ripser_diagrams(std::span<const PlanePoint> points) {
  const ScratchFolder folder;
  std::string text;
  for (const auto [x, y] : points) {
    text += fmt::format("{} {}\n", x, y);
  }
  write_file(folder.path() / "points", text);
  const std::string command =
      fmt::format("cd '{}' && ripser --format point-cloud --dim 1 points > bars 2> log",
                  folder.path().string());
  if (std::system(command.c_str()) != 0) {
    throw std::runtime_error("ripser failed; run tools/setup.sh test");
  }
  Diagrams diagrams;
  Diagram* diagram = &diagrams.h0;
  std::ifstream bars(folder.path() / "bars");
  for (std::string line; std::getline(bars, line);) {
    if (line.ends_with("in dim 1:")) {
      diagram = &diagrams.h1;
    } else if (Bar bar; std::sscanf(line.c_str(), " [%lf,%lf)", &bar.birth, &bar.death) == 2) {
      diagram->push_back(bar);
    }
  }
  std::ranges::sort(diagrams.h1);
  return diagrams;
}

double hera_distance(const Diagram& left, const Diagram& right, int order) {
  const auto pairs_of = [](const Diagram& diagram) {
    std::vector<std::pair<double, double>> pairs;
    for (const auto [birth, death] : diagram) {
      pairs.emplace_back(birth, death);
    }
    return pairs;
  };
  hera::AuctionParams<double> parameters;
  parameters.wasserstein_power = order;
  parameters.delta = 0.01;
  parameters.internal_p = hera::get_infinity<double>();
  return hera::wasserstein_dist(pairs_of(left), pairs_of(right), parameters);
}

}  // namespace dualgraph::testing
