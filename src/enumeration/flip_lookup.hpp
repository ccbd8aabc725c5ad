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
    assert(entries_.empty() && end_neuron - first_neuron <= most_neurons);
    first_neuron_ = first_neuron;
    end_neuron_ = end_neuron;
    exists_.resize(std::size_t{1} << (end_neuron - first_neuron));
  }
  [[nodiscard]] std::size_t first_neuron() const { return first_neuron_; }

  /// Regions come in file order. `neighbours` may leave out those that flip one of the table's
  /// neurons.
  void add(SignView pattern, const Neighbours& neighbours, double share);
  /// Once every region of the table has been added, this shows each with all its neighbours until
  /// `visit(pattern, share, neighbours)` returns false, and starts the next table.
  template <class Visit>
  void complete(const Visit& visit) {
    mark_regions(1);
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      if (!visit(pattern_of(index), entries_[index].share, take_neighbours(index))) {
        mark_regions(0);
        break;
      }
    }
    discard();
  }
  /// Starts the next table, and drops the regions of this one.
  void discard();
  [[nodiscard]] HeldBack held() const { return {entries_.size(), share_}; }

 private:
  /// A region's pattern and neighbours lie in the shared arrays, after those of the one before.
  struct Entry {
    double share = 0;
    std::size_t key = 0;  ///< the bits of the table's neurons
    std::size_t flips_end = 0;
    std::size_t jumps_end = 0;
  };

  [[nodiscard]] std::size_t key_of(SignView pattern) const;
  [[nodiscard]] SignView pattern_of(std::size_t index) const {
    return SignView(patterns_).subspan(index * words_, words_);
  }
  void mark_regions(std::uint8_t exists);
  const Neighbours& take_neighbours(std::size_t index);

  std::size_t first_neuron_ = 0;
  std::size_t end_neuron_ = 0;
  std::size_t words_ = 0;
  double share_ = 0;
  std::vector<Entry> entries_;
  std::vector<Word> patterns_;
  Neighbours known_;                  ///< of all regions, without the table's flips
  std::vector<std::uint8_t> exists_;  ///< by key
  Neighbours shown_;
};

}  // namespace dualgraph
