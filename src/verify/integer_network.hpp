#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/exact.hpp"
#include "network/network.hpp"

namespace dualgraph::verification {

/// An affine function: its constant, then its coefficients.
using Form = std::vector<Integer>;

/// Forms of one length over one denominator. With a denominator of 0 they are directions, which
/// biases do not move.
struct Forms {
  std::vector<Form> rows;
  Integer denominator;
};

/// The function of a window's neuron, given the winner.
Form comparison(const Choice& choice, std::size_t neuron, std::size_t winner,
                std::span<const Form> values);

/// The hidden layers of a network, with each node scaled so that all its weights are integers.
class IntegerNetwork {
 public:
  enum class State : std::uint8_t { inactive, active, removed };
  struct Decide {
    /// Gets a positive multiple of a rectifier's pre-activation, and says what the neuron does.
    std::function<State(std::size_t neuron, const Form&)> rectifier;
    /// Gets the same multiple of all the values that a window's members are places in. Says which
    /// member wins, or nothing to remove the unit.
    std::function<std::optional<std::size_t>(const Choice&, std::span<const Form>)> window;
  };

  /// `network` must outlive this.
  explicit IntegerNetwork(const Network& network);

  /// Passes one form per input through the network, meeting the neurons in order.
  void run(const Forms& input, const Decide& decide);
  /// The same for the input of the run before, if there was one. It computes only what changes. The
  /// forms that `decide` gets stay valid until the next run.
  void rerun(const Forms& input, const Decide& decide);

  /// The pre-activations of the first hidden layer in the latest run, which had this input.
  [[nodiscard]] Forms first_layer(const Forms& input) const;

 private:
  struct Step {
    Integer denominator = 1;
    std::vector<std::vector<Integer>> weights;  ///< of each term
    std::vector<Integer> bias;
    std::vector<Integer> factors;  ///< reciprocals of the divisors, or a rectifier's slopes
    Integer active_factor;
    std::vector<Form> values;                        ///< of the latest run
    std::vector<State> states;                       ///< likewise
    std::vector<std::optional<std::size_t>> passed;  ///< by window: the place of its winner
  };

  [[nodiscard]] Step scaled(const Affine& affine) const;
  [[nodiscard]] Step scaled(const Rectifier& rectifier) const;
  [[nodiscard]] const std::vector<Form>& values_of(std::size_t node, const Forms& input) const;
  void apply(const Affine& affine, const Forms& input, Step& step) const;
  /// These return whether a unit does something else than in the run before.
  static bool decide_rectifiers(const Layer& layer, const std::vector<Form>& source,
                                const Decide& decide, Step& step);
  bool decide_windows(const Layer& layer, const std::vector<Form>& source, const Decide& decide,
                      Step& step) const;
  static void pass_on(const std::vector<Form>& source, Step& step);

  const Network& network_;
  std::vector<Step> steps_;  ///< by node, up to the last hidden layer
  bool has_run_ = false;
};

}  // namespace dualgraph::verification
