// What linear bounds say about a question's conditions in a box, or in a cell of it.
#pragma once

#include <random>

#include "arrangement/linear_bounds.hpp"
#include "search/pruning/question.hpp"

namespace dualgraph {

class Relaxation {
 public:
  struct Sample {
    std::vector<double> point;
    double level = -lp::infinity;  ///< as in `Question::guess_score`
  };

  /// The question must outlive this.
  explicit Relaxation(const Question& question)
      : network_(question.network()),
        alternatives_(question.alternatives()),
        bounds_(network_, question.traits().ends_in_copy) {}

  /// Bounds the least output of the best alternative. It is minus infinity if none can have all its
  /// outputs above their thresholds, and nothing if no bounds can be had.
  std::optional<double> highest_level(const Domain& box, const LinearBounds::Cell& cell,
                                      std::span<const double> thresholds);

  // The rest is about the last cell for which that was finite.

  [[nodiscard]] std::span<const lp::Bounds> ranges() const { return bounds_.ranges(); }
  /// How many neurons may change their sign.
  [[nodiscard]] std::size_t unstable() const { return bounds_.symbols().rectifiers(); }
  /// The place, among the inputs that vary, of the one whose range loosens the bounds most.
  [[nodiscard]] std::size_t loosest_axis() const;
  /// The best of some points of the box, which a few steps of random search improve.
  Sample best_sample(const Domain& box, std::size_t steps);

 private:
  bool is_refuted(const Alternative& alternative, std::span<const double> thresholds);
  [[nodiscard]] const SymbolicRows& outputs() const {
    return bounds_.rows(network_.nodes().size() - 1);
  }
  void scatter(std::span<const double> around, double shrinkage, std::minstd_rand& random);
  Symbols::Batch levels_at_points();

  const Network& network_;
  std::vector<Alternative> alternatives_;
  LinearBounds bounds_;
  std::vector<Symbols::Enclosure> enclosures_;  ///< by output
  std::optional<lp::CubeProgram> program_;
  std::vector<const Alternative*> open_;  ///< those that are not refuted
  Symbols::Slack slack_;                  ///< of the output that is nearest to closing the best
  std::vector<double> start_;             ///< coordinates at which the relaxation is met
  std::vector<Symbols::Batch> points_;
};

}  // namespace dualgraph
