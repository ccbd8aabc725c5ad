// The cell of the reference method is a list of constraints in input space with a witness point,
// and CLP answers its questions in floating point. Its sides are those of IncEnum and its
// neighbours those of NN_Neighbors, Algorithms 4 and 5 of "Building the Dual Graph of the
// Activation Regions in a Deep Neural Network: What It Means for Generalization" (anonymous
// manuscript under review).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "enumeration/cell.hpp"
#include "reference/arrangement.hpp"

namespace dualgraph::reference {

class ClpCell {
 public:
  ClpCell(const Network& network, const Domain& domain);

  void enter_layer(std::size_t layer, SignView signs) { arrangement_.enter_layer(layer, signs); }
  void enter_window(const Choice& choice, SignView signs) {
    arrangement_.enter_window(choice, signs);
  }
  Side side(std::size_t neuron);
  void push(std::size_t neuron, bool active);
  void pop();
  void find_neighbours(SignView signs, Neighbours& found);
  static std::uint64_t exact_decisions() { return 0; }

 private:
  std::optional<Point> witness_within(const Hyperplane& constraint);
  SignVector cross(const Hyperplane& facet, std::span<const Hyperplane> hyperplanes,
                   SignView signs);

  void decide_window(const Choice& choice, const Hyperplane& facet,
                     std::span<const Hyperplane> hyperplanes, std::span<Word> behind);

  Arrangement arrangement_;
  Polyhedron cell_;
  std::vector<Point> witnesses_;  ///< one for each cell on the path of the search
  std::vector<std::array<Point, 2>> side_witnesses_;  ///< by neuron: inactive, active
};

}  // namespace dualgraph::reference
