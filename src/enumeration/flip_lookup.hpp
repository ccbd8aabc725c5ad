// Regions that differ only in the last few neurons of the last layer are cells of one hyperplane
// arrangement within one convex cell. Two such regions whose patterns differ in one bit always
// share a facet. So if they are held back until all of them are known, a look-up in a table finds
// those neighbours, in place of most of the linear programs.
#pragma once

#include <cassert>
#include <cstdint>
#include <span>
#include <vector>

#include "enumeration/cell.hpp"
#include "enumeration/search_tree.hpp"

namespace dualgraph {

class FlipLookup {
 public:
  /// The regions of one table cannot be shared out, so more would make a unit of work too large.
  static constexpr std::size_t most_neurons = 16;

  /// The regions of one table agree in all bits before `first_neuron`.
  void set_neurons(std::size_t first_neuron, std::size_t end_neuron) {
    assert(held_.regions == 0 && end_neuron - first_neuron <= most_neurons);
    first_neuron_ = first_neuron;
    end_neuron_ = end_neuron;
  }
  [[nodiscard]] std::size_t first_neuron() const { return first_neuron_; }

  struct Entry {
    SignVector pattern;
    Neighbours neighbours;
    double share = 0;
    std::size_t key = 0;  ///< the bits of the table's neurons
  };

  /// Regions come in file order. `neighbours` may leave out those that flip one of the table's
  /// neurons.
  void add(SignView pattern, const Neighbours& neighbours, double share);
  /// Once every region of the table has been added, this completes their neighbours and starts the
  /// next table. The result is valid until the next `add`.
  std::span<const Entry> complete();
  /// Starts the next table, and drops the regions of this one.
  void discard() { held_ = {}; }
  [[nodiscard]] HeldBack held() const { return held_; }

 private:
  [[nodiscard]] std::size_t key_of(SignView pattern) const;
  void add_flips(std::size_t key, std::vector<std::uint32_t>& flips) const;

  std::size_t first_neuron_ = 0;
  std::size_t end_neuron_ = 0;
  std::vector<Entry> entries_;  ///< those after the held ones are only kept for their memory
  HeldBack held_;
  std::vector<std::uint8_t> exists_;  ///< by key
};

}  // namespace dualgraph
