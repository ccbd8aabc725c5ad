#include "network/classes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace dualgraph {

std::size_t classes_of(const Network& network) {
  return std::max<std::size_t>(network.outputs(), 2);
}

std::int32_t predicted_class(std::span<const double> outputs, Winner winner) {
  const auto score = [sign = sign_of(winner)](double output) { return sign * output; };
  if (outputs.size() == 1) {
    return score(outputs[0]) > 0 ? 1 : 0;
  }
  return static_cast<std::int32_t>(std::ranges::max_element(outputs, {}, score) - outputs.begin());
}

double margin_of(std::span<const double> outputs, Winner winner) {
  if (outputs.size() == 1) {
    return std::abs(outputs[0]);
  }
  const std::size_t best = predicted_class(outputs, winner);
  double margin = std::numeric_limits<double>::infinity();
  for (std::size_t other = 0; other < outputs.size(); ++other) {
    if (other != best) {
      margin = std::min(margin, std::abs(outputs[best] - outputs[other]));
    }
  }
  return margin;
}

}  // namespace dualgraph
