// The choice of a class is one more window of the network, over the classes' scores. The regions of
// that longer network are the parts: where one class wins in one region. So the search, its cells
// and the names of faces serve for parts as they stand.
#pragma once

#include <optional>

#include "network/classes.hpp"

namespace dualgraph {

/// The network, ending in a score for each class, of which the highest wins.
Network with_scores(Network network, Winner winner);

/// The network whose only output is the chosen output minus `level`. Throws InputError if it has no
/// such output.
Network above_level(Network network, std::optional<std::size_t> output, double level);

class Classifier {
 public:
  static constexpr std::size_t most_classes = 256;

  /// Throws InputError if there are too many classes.
  Classifier(const Network& network, const Domain& domain, Winner winner);

  /// The problem for the longer network, whose regions are the parts.
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Network& network() const { return problem_.network; }
  [[nodiscard]] const Domain& domain() const { return problem_.domain; }

  /// The last window. Its members are the classes, and its neurons the ties with the winner.
  [[nodiscard]] Choice decision() const { return network().choice(network().layers().back(), 0); }
  [[nodiscard]] std::size_t classes() const { return network().layers().back().width + 1; }
  /// The bits of a region's pattern, with which those of its parts start.
  [[nodiscard]] std::size_t region_bits() const { return network().layers().back().first_neuron; }

  [[nodiscard]] std::size_t class_of(SignView part) const { return decision().winner(part); }
  [[nodiscard]] SignVector region_of(SignView part) const;
  [[nodiscard]] bool share_region(SignView part, SignView other) const {
    return first_difference(part, other) >= region_bits();
  }

 private:
  Problem problem_;
};

}  // namespace dualgraph
