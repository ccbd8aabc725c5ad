// The general cell: one warm-started dictionary handed down the search tree.
//
// Every question is whether an open polyhedron is empty. A neuron cuts the cell if both its sides
// are not; a wall is a facet if the cell with that wall reversed is not. The dictionary proposes a
// point or multipliers, `Constraints` checks them against proved error bounds, and what that does
// not prove is settled by `ExactLp`.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "geometry/cell.hpp"
#include "geometry/constraints.hpp"
#include "geometry/crossing.hpp"
#include "geometry/dictionary.hpp"
#include "geometry/walls.hpp"

namespace dualgraph {

class DictionaryCell {
 public:
  DictionaryCell(const Network& network, Chart chart);
  DictionaryCell(const DictionaryCell&) = delete;
  DictionaryCell& operator=(const DictionaryCell&) = delete;

  void enter_layer(std::size_t /*layer*/, SignView signs) { hyperplanes_.follow(signs); }
  Side side(std::size_t neuron);
  void push(std::size_t neuron, bool active);
  void pop();
  void find_neighbours(SignView signs, Neighbours& found);
  [[nodiscard]] std::uint64_t exact_decisions() const {
    return exact_decisions_ + crossing_.exact_decisions();
  }

 private:
  /// A polyhedron, as far as floating point knows it.
  struct State {
    Dictionary dictionary;
    std::vector<double> point;
    bool has_point = false;  ///< `point` is proved to be strictly inside
  };

  /// The two sides of the neuron that was tested last at one depth.
  struct Fork {
    std::array<State, 2> sides;
    std::array<bool, 2> is_solved{};
    bool row_is_active = true;  ///< the side that its row in `constraints_` faces
  };

  State& current() {
    return walls_.empty()
               ? root_
               : forks_[walls_.size() - 1].sides[static_cast<std::size_t>(walls_.back().active)];
  }
  Fork& next_fork();
  void face(Fork& fork, bool active);
  Proof solve_side(Fork& fork, Wall wall);
  bool is_facet(std::size_t wall, std::size_t row);

  /// These three are about `constraints_` and `walls_` as they stand.
  Proof decide(State& state);
  Proof propose_and_check(State& state);
  Proof decide_exactly(const State& state);

  Chart chart_;
  Hyperplanes hyperplanes_;
  Crossing crossing_;
  ExactPolyhedron exact_;
  Constraints constraints_;
  std::vector<Wall> walls_;
  State root_;
  State trial_;
  std::deque<Fork> forks_;
  std::vector<double> scratch_;
  std::vector<double> combination_;
  std::vector<double> multipliers_;
  bool has_multipliers_ = false;
  std::uint64_t exact_decisions_ = 0;
};

}  // namespace dualgraph
