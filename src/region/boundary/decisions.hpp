// The decision boundary within one region. The part of a region in which a class wins is a convex
// cell, whose walls are the region's own and the ties with other classes. A facet of that cell with
// another class beyond it is a piece of the boundary. A piece may lie on a facet of the region, as
// where an output is zero on one side.
//
// The network gets two more layers. The bits of the first are never decided, but set so that it
// passes on the score of one class, the leader. The second has a neuron for each class, which is
// active where that class is ahead of the leader. So a cell costs time linear in the classes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "arrangement/sketch.hpp"
#include "network/forward.hpp"
#include "region/local_cell.hpp"

namespace dualgraph {

struct BoundaryPiece {
  std::int32_t lower_class = 0;  ///< wins in the region that lists the piece
  std::int32_t higher_class = 0;
  SignVector beyond;  ///< the region in which the higher class wins, which is mostly the same one
  /// Its faces of one dimension less, inside the domain, back to back. Each is named by which
  /// neurons are positive on it, which are zero, and which classes tie, so all pieces that meet
  /// there give it the same name.
  std::vector<Word> ridges;
  /// What it lies on: a neuron, or counted after those the class that ties with the lower there.
  std::size_t wall = 0;
};

struct RegionDecisions {
  std::vector<std::int32_t> winners;  ///< ascending
  bool is_on_boundary = false;        ///< a piece lies in the region or borders it
  std::vector<BoundaryPiece> pieces;  ///< ascending by their lower class
};

/// The network, ending in a score for each class, of which the highest wins. Layers may be added
/// to it whose neurons are decided in any order.
Network with_scores(Network network, Winner winner);

/// Its answers are exact. It is fastest when patterns come in file order.
class DecisionFinder {
 public:
  static constexpr std::size_t most_classes = 256;

  enum class Detail : std::uint8_t { winners, pieces };

  static bool can_handle(const Network& network, const Domain& domain);
  /// Throws InputError if there are too many classes, or too many neurons for a `LocalCell`.
  DecisionFinder(const Network& network, const Domain& domain, Winner winner = Winner::highest);

  [[nodiscard]] std::size_t ridge_words() const {
    return 2 * words_for(hidden_) + words_for(classes_);
  }

  RegionDecisions analyse(SignView pattern, Detail detail);
  /// The same as `RegionDecisions::is_on_boundary`, from the cell of a single class.
  bool is_on_boundary(SignView pattern);

 private:
  /// The class that wins just beyond a wall, and the region in which it does.
  struct Beyond {
    std::size_t winner;
    SignVector region;
  };

  [[nodiscard]] std::size_t lead_of(std::size_t rival) const { return blank_ + 1 + rival; }
  [[nodiscard]] bool is_tie(Wall wall) const { return wall.neuron > blank_; }
  [[nodiscard]] bool shares_region() const;
  [[nodiscard]] SignVector with_leader(SignView pattern, std::size_t leader) const;
  bool leads_all_over_domain(SignView pattern);
  void enter_any_winner(SignView pattern);
  std::optional<std::size_t> enter_leader(SignView pattern);
  bool is_facet(std::size_t wall);
  std::optional<Beyond> other_winner_beyond(std::size_t wall);
  void cross_walls(Detail detail, RegionDecisions& found);
  std::vector<Word> ridges_of(std::size_t facet);
  bool vanishes_on_both(std::size_t neuron, std::size_t first, std::size_t second);
  const Sketch& sketch(std::size_t neuron);

  std::size_t hidden_;
  std::size_t classes_;
  Network network_;
  std::size_t first_choice_;  ///< the first neuron of the layer that chooses the leader
  std::size_t blank_;         ///< the first neuron of the last layer, which is always zero
  LocalCell cell_;
  std::size_t leader_ = 0;                   ///< is kept as the first guess for the next region
  std::vector<std::optional<bool>> facets_;  ///< by wall of the leader's cell
  std::vector<std::optional<Sketch>> sketches_;
};

}  // namespace dualgraph
