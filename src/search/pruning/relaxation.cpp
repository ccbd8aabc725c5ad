#include "search/pruning/relaxation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace dualgraph {

std::optional<double> Relaxation::highest_level(const Domain& box, const LinearBounds::Cell& cell,
                                                std::span<const double> thresholds) {
  bounds_.start(box, cell);
  if (!bounds_.relax_through(network_.nodes().size() - 1)) {
    return std::nullopt;
  }
  enclosures_.clear();
  for (std::size_t output = 0; output < outputs().size(); ++output) {
    enclosures_.push_back({output, outputs().range(output)});
  }
  bounds_.narrow(outputs(), enclosures_);
  const auto upper = [&](std::size_t output) { return enclosures_[output].range.upper; };
  const auto excess = [&](std::size_t output) { return upper(output) - thresholds[output]; };
  program_.reset();
  open_.clear();
  start_.clear();
  std::optional<std::size_t> decisive;
  for (const Alternative& alternative : alternatives_) {
    const std::size_t least = std::ranges::min(alternative, {}, upper);
    if (excess(std::ranges::min(alternative, {}, excess)) > 0 &&
        !is_refuted(alternative, thresholds)) {
      open_.push_back(&alternative);
      decisive = decisive && upper(*decisive) >= upper(least) ? *decisive : least;
    }
  }
  if (!decisive) {
    return -lp::infinity;
  }
  slack_ = bounds_.symbols().slack_of(outputs().row(*decisive));
  return upper(*decisive);
}

// A linear program sees all outputs of an alternative together, and both lower lines of a neuron.
bool Relaxation::is_refuted(const Alternative& alternative, std::span<const double> thresholds) {
  constexpr std::size_t most_rectifiers = 64;
  if (unstable() > most_rectifiers) {
    return false;
  }
  if (!program_) {
    program_ = bounds_.program();
  }
  const std::size_t shared_rows = program_->size();
  for (const std::uint32_t output : alternative) {
    std::vector row(outputs().row(output).begin(), outputs().row(output).end());
    const Rounded constant = Rounded{row[0], outputs().doubt(output)} - Rounded{thresholds[output]};
    row[0] = constant.value;
    program_->add(row, constant.error);
  }
  const bool is_empty = program_->is_refuted();
  if (!is_empty) {
    const std::span point = program_->point().subspan(1, bounds_.symbols().coordinates());
    start_.assign(point.begin(), point.end());
  }
  program_->truncate(shared_rows);
  return is_empty;
}

std::size_t Relaxation::loosest_axis() const {
  return std::ranges::max_element(slack_.blame) - slack_.blame.begin();
}

Symbols::Batch Relaxation::levels_at_points() {
  bounds_.symbols().complete(points_);
  Symbols::Batch levels{};
  levels.fill(-lp::infinity);
  for (const Alternative* alternative : open_) {
    Symbols::Batch least{};
    least.fill(lp::infinity);
    for (const std::uint32_t output : *alternative) {
      std::ranges::transform(least, Symbols::value_at(outputs().row(output), points_),
                             least.begin(), std::ranges::min);
    }
    std::ranges::transform(levels, least, levels.begin(), std::ranges::max);
  }
  return levels;
}

/// Fills `points_` with random points near `around`, each within a smaller distance than the last.
/// Extremes often lie on the box's faces, so a step that leaves the box ends on them.
void Relaxation::scatter(std::span<const double> around, double shrinkage,
                         std::minstd_rand& random) {
  points_.assign(1 + around.size(), {});
  points_[0].fill(1);
  for (std::size_t axis = 0; axis < around.size(); ++axis) {
    for (double reach = 1; double& value : points_[1 + axis]) {
      value = std::clamp(around[axis] + reach * (static_cast<double>(random()) * 0x1p-30 - 1), 0.0,
                         1.0);
      reach *= shrinkage;
    }
  }
}

// The first points include the corner at which the bound is highest, and the linear program's.
Relaxation::Sample Relaxation::best_sample(const Domain& box, std::size_t steps) {
  const std::size_t dimension = slack_.slopes.size();
  std::minstd_rand random(std::bit_cast<std::uint64_t>(enclosures_.front().range.upper));
  std::vector<double> best(dimension, 0.5);
  start_.resize(dimension, 0.5);
  Sample sample;
  for (std::size_t step = 0; step < steps; ++step) {
    scatter(best, step == 0 ? 1 : 0.5, random);
    for (std::size_t axis = 0; step == 0 && axis < dimension; ++axis) {
      points_[1 + axis][0] = slack_.slopes[axis] > 0 ? 1 : 0;
      points_[1 + axis][1] = std::fmin(std::fmax(start_[axis], 0), 1);
    }
    const Symbols::Batch levels = levels_at_points();
    const std::size_t lane = std::ranges::max_element(levels) - levels.begin();
    if (levels[lane] > sample.level) {
      sample.level = levels[lane];
      std::ranges::transform(std::span(points_).subspan(1, dimension), best.begin(),
                             [&](const Symbols::Batch& values) { return values[lane]; });
    }
  }
  sample.point = box.lower;
  for (std::size_t axis = 0; const std::size_t input : box.varying_inputs()) {
    sample.point[input] = std::lerp(box.lower[input], box.upper[input], best[axis++]);
  }
  return sample;
}

}  // namespace dualgraph
