// Proved bounds on the nodes of a network over a cell. Each hidden unit that is not decided lies
// between two lines. To bound a combination of a node's values, these lines and the affine steps
// are substituted back until it is a function of the chart's coordinates, which the cell can bound.
//
// This is CROWN, from Zhang, Weng, Chen, Hsieh and Daniel, "Efficient Neural Network Robustness
// Certification with General Activation Functions", NeurIPS, 2018, and DeepPoly, from Singh, Gehr,
// Püschel and Vechev, "An Abstract Domain for Certifying Neural Networks", POPL, 2019.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "arrangement/hyperplanes.hpp"

namespace dualgraph {

/// Encloses a function on the box of a chart's coordinates. It is unbounded on both sides if the
/// function may depend on a coordinate that is unbounded. Neither end is NaN.
lp::Bounds range_over_box(const Chart& chart, RoundedRow function);

/// All bounds hold on the closure of the cell. One that is not known is infinite, and never NaN.
/// That is so for a path from the input that the chart leaves out.
class LinearBounds {
 public:
  /// Gives a proved upper bound on an affine function over the cell.
  using Highest = std::function<double(RoundedRow)>;

  /// All three must outlive this. The cell is the whole domain at first.
  LinearBounds(const Network& network, const Chart& chart, Hyperplanes& hyperplanes);

  /// Moves to a cell in which the first `decided` neurons have these signs. The hyperplanes must
  /// follow them for as long as it is asked about. Without `highest`, the chart's box stands in.
  void set_cell(SignView signs, std::size_t decided, Highest highest = {});

  /// The range of a neuron's function, which is not known in a many-way layer. Layers are relaxed
  /// when they are first needed.
  lp::Bounds range(std::size_t neuron);
  /// An upper bound on the sum of a node's values times these weights.
  double highest(std::size_t node, std::span<const double> weights);

 private:
  struct Line {
    double slope = 0;
    double intercept = 0;
    std::size_t source = 0;  ///< the value of the layer's source that it is a function of
  };

  struct Relaxation {
    Line below;
    Line above;
  };

  struct State {
    const RoundedRows* rows = nullptr;  ///< if the node is one affine function all over the cell
    std::vector<double> sizes;          ///< at least those of its values, and `error_floor`
    /// By value: at least the sum of the sizes of the terms that are substituted for it.
    std::vector<double> masses;
    std::vector<double> weights;  ///< in the combination that is being bounded
    bool has_weights = false;
    std::vector<Relaxation> relaxations;  ///< of a hidden layer, by unit
  };

  /// The combination's constant, and the sum of the sizes of all products that were rounded.
  struct Remainder {
    double constant = 0;
    double mass = 0;
  };

  static Relaxation relaxation_of(double slope, lp::Bounds range, std::size_t source);

  void prepare_up_to(std::size_t node);
  void measure_rows(State& state) const;
  void measure_affine(const Affine& affine, State& state);
  void relax(const Layer& layer, State& state);
  Relaxation relax_rectifier(const Layer& layer, std::size_t unit, lp::Bounds range);
  Relaxation relax_window(const Layer& layer, std::size_t unit, std::span<const lp::Bounds> ranges);
  lp::Bounds range_of_value(std::size_t node, std::size_t index);

  std::span<double> weights_of_node(std::size_t node);
  /// Bounds the combination, of nodes up to this one, and clears it.
  double substitute_back(std::size_t node);
  void substitute(std::size_t node, Remainder& remainder);
  void substitute_rows(const State& state);
  void substitute_affine(const Affine& affine, State& state, Remainder& remainder);
  void substitute_lines(const Layer& layer, const State& state, Remainder& remainder);

  const Network& network_;
  const Chart& chart_;
  Hyperplanes& hyperplanes_;
  double relative_error_;  ///< of any sum here
  SignVector signs_;
  std::size_t decided_ = 0;
  Highest highest_;
  std::vector<State> nodes_;
  std::size_t prepared_ = 0;        ///< how many nodes are ready to be substituted
  std::vector<lp::Bounds> ranges_;  ///< by neuron
  RoundedRows function_;  ///< the part of the combination that has reached the coordinates
};

}  // namespace dualgraph
