// The values of each window that are equal at the origin of a chart. A flat around an image has its
// origin on the hyperplanes of all the ties of a plain background. They are thousands, and each
// would need exact arithmetic in every cell around that point. But the network is continuous, so
// its values there are the same in all those cells, and are computed once.
#pragma once

#include "arrangement/chart.hpp"
#include "arrangement/exact_maps.hpp"

namespace dualgraph {

class OriginTies {
 public:
  /// The network must outlive this.
  OriginTies(const Network& network, const Chart& chart);

  /// Whether a chart has its origin inside, and windows that this is for.
  static bool can_serve(const Network& network, const Chart& chart);

  /// Sets the winners of a many-way layer.
  void follow(const Layer& layer, SignView signs);
  /// The neurons of such layers that are zero at the origin, in any cell whose closure holds it.
  [[nodiscard]] SignView zeros() const { return zeros_; }

 private:
  void compare(const Layer& layer, std::size_t unit, SignView signs);

  const Network& network_;
  ExactMaps values_;
  SignVector signs_;
  SignVector zeros_;
};

}  // namespace dualgraph
