// Which values of a network a change of signs can reach. It stops at inactive ReLUs and at values
// that lose their window, and in a convolution it spreads by one kernel a layer. No number is
// looked at, so a value that is not reached is exactly the same function as before.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// Some of a node's values. A new set holds all of them.
class ValueSet {
 public:
  explicit ValueSet(std::size_t size = 0) : is_listed_(size) {}

  [[nodiscard]] bool is_all() const { return is_all_; }
  [[nodiscard]] bool empty() const { return !is_all_ && listed_.empty(); }
  [[nodiscard]] bool contains(std::size_t value) const { return is_all_ || is_listed_[value] != 0; }
  /// Its values, in no order. They mean nothing if `is_all`.
  [[nodiscard]] std::span<const std::uint32_t> listed() const { return listed_; }
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t at = 0; at < (is_all_ ? is_listed_.size() : listed_.size()); ++at) {
      visit(is_all_ ? at : listed_[at]);
    }
  }

  void add(std::size_t value) {
    if (is_listed_[value] == 0) {
      is_listed_[value] = 1;
      listed_.push_back(static_cast<std::uint32_t>(value));
    }
  }
  void add_all() { is_all_ = true; }
  void clear() {
    for (const std::uint32_t value : listed_) {
      is_listed_[value] = 0;
    }
    listed_.clear();
    is_all_ = false;
  }

 private:
  bool is_all_ = true;
  std::vector<std::uint8_t> is_listed_;
  std::vector<std::uint32_t> listed_;
};

class Changes {
 public:
  /// The network must outlive this. At first, everything has changed.
  explicit Changes(const Network& network);

  /// From now on, nothing has changed but what follows from other signs than these.
  void start_from(SignView signs);
  /// The values of a node that have changed since it was last advanced, which are passed on to the
  /// nodes that read it. With a convolution, they are all the channels of some pixels.
  const ValueSet& advance(std::size_t node, SignView signs);
  void change_all(std::size_t node);

  /// The values of a layer's source that have changed since the layer was last advanced.
  [[nodiscard]] const ValueSet& of_source(const Layer& layer) const {
    return nodes_[layer.node].reached;
  }
  /// For an extremum: the same since the caller last cleared this.
  ValueSet& of_members(const Layer& layer) { return nodes_[layer.node].members; }
  /// The windows of an extremum that hold a value of its source.
  std::span<const std::uint32_t> windows_with(const Layer& layer, std::size_t value) {
    return fan_out(layer.node, 0).of(value);
  }

 private:
  /// For each value of a source, the values or windows that read it. For a convolution, both are
  /// pixels.
  struct FanOut {
    std::vector<std::size_t> starts;
    std::vector<std::uint32_t> readers;

    [[nodiscard]] std::span<const std::uint32_t> of(std::size_t value) const {
      return std::span(readers).subspan(starts[value], starts[value + 1] - starts[value]);
    }
  };

  struct Reader {
    std::size_t node;
    std::size_t term;
  };

  struct State {
    ValueSet reached;  ///< an affine node's own values, and a hidden layer's source values
    ValueSet members;
    ValueSet changed;  ///< what `advance` gave
    std::vector<Reader> readers;
    std::vector<std::optional<FanOut>> fan_outs;  ///< by term, once they are needed
    const Layer* layer = nullptr;
    std::size_t pixels = 0;  ///< of its convolutions, if any
    bool is_dense = false;   ///< any change reaches all its values
  };

  void note_terms(std::size_t node, const Affine& affine);
  const FanOut& fan_out(std::size_t node, std::size_t term);
  static void advance_affine(State& state, std::size_t size);
  void advance_hidden(State& state, SignView signs);
  void pass_on(const ValueSet& changed, Reader reader);

  const Network& network_;
  std::vector<State> nodes_;
  SignVector signs_;  ///< each layer's, when it was last advanced
};

}  // namespace dualgraph
