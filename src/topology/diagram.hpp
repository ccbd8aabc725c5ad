#pragma once

#include <compare>
#include <vector>

namespace dualgraph {

struct PlanePoint {
  double x = 0;
  double y = 0;

  bool operator==(const PlanePoint&) const = default;
};

/// The scale is the length of an edge, as in Ripser.
struct Bar {
  double birth = 0;
  double death = 0;

  auto operator<=>(const Bar&) const = default;
};

/// Ascending finite bars, each with death > birth.
using Diagram = std::vector<Bar>;

struct Diagrams {
  Diagram h0;
  Diagram h1;
};

}  // namespace dualgraph
