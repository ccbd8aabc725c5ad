// The largest operator norm of a region's Jacobian.

#include <Eigen/Eigenvalues>

#include "dualgraph/output_jobs.hpp"
#include "jobs/outputs/branch_and_bound.hpp"
#include "jobs/outputs/output_values.hpp"
#include "network/simplify.hpp"
#include "search/pruning/jacobian_bounds.hpp"
#include "search/pruning/operator_norm.hpp"

namespace dualgraph {
namespace {

/// Many regions may have the same norm. One that is at most this factor above the best is pruned.
constexpr double tie_factor = 1 + 0x1p-38;

class SteepestRegion final : public Question {
 public:
  SteepestRegion(const Network& network, const Domain& domain, Norm norm)
      : network_(network),
        domain_(domain),
        columns_(domain.dimension()),
        norm_(norm),
        bounds_(network, domain),
        exact_(network) {
    ExactRows inputs{{std::vector<Integer>(domain.inputs() * (1 + columns_))}, 1 + columns_};
    for (std::size_t column = 1; const std::size_t input : domain.varying_inputs()) {
      inputs.row(input)[column++] = 1;
    }
    exact_.set(0, std::move(inputs));
  }

  [[nodiscard]] const Network& network() const override { return network_; }
  [[nodiscard]] const Domain& domain() const override { return domain_; }
  [[nodiscard]] Traits traits() const override { return {.bisects = false}; }
  [[nodiscard]] bool matters(double bound, const Finding& best) const override {
    return bound > best.upper * tie_factor;
  }

  double bound_on_cell(CellView& cell, const Finding& best) override {
    return bound(cell.pattern(), cell.decided(), best);
  }

  Finding examine(SignView pattern, const Finding& best) override {
    if (!matters(bound(pattern, network_.bits(), best), best)) {
      return {};
    }
    const auto [rows, unit] = scaled_jacobian(pattern);
    const auto [lower, upper] = operator_norm(RoundedRows(rows), columns_, norm_);
    return {rounded_down(lower * unit), rounded_up(upper * unit), {pattern.begin(), pattern.end()}};
  }

  /// As accurate as doubles allow, where the bounds are a little wider.
  double norm_on(SignView pattern) {
    const auto [rows, unit] = scaled_jacobian(pattern);
    Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(static_cast<Eigen::Index>(rows.size()),
                                                   static_cast<Eigen::Index>(1 + columns_));
    for (Eigen::Index row = 0; row < slopes.rows(); ++row) {
      for (Eigen::Index column = 1; column < slopes.cols(); ++column) {
        slopes(row, column) = nearest_double(Rational(rows.row(row)[column]) / rows.denominator);
      }
    }
    const Eigen::MatrixXd sizes = slopes.cwiseAbs();
    const double largest_sum =
        norm_ == Norm::one ? sizes.colwise().sum().maxCoeff() : sizes.rowwise().sum().maxCoeff();
    return nearest_double((norm_ == Norm::two ? slopes.operatorNorm() : largest_sum) * unit);
  }

 private:
  double bound(SignView signs, std::size_t decided, const Finding& best) {
    return operator_norm(bounds_.on_cell(signs, decided), columns_, norm_, best.upper * tie_factor)
        .upper;
  }

  /// The slopes in a unit that brings the largest near 1, and that unit, which is a power of two.
  std::pair<ExactRows, Rational> scaled_jacobian(SignView pattern) {
    exact_.follow(pattern);
    ExactRows rows = exact_.rows(network_.nodes().size() - 1);
    for (std::size_t output = 0; output < rows.size(); ++output) {
      rows.row(output)[0] = 0;
    }
    const Integer above = Integer(1) << longest_entry(rows.numerators);
    const Integer below = Integer(1) << bit_length(rows.denominator);
    for (Integer& slope : rows.numerators) {
      slope *= below;
    }
    rows.denominator *= above;
    return {std::move(rows), Rational(above) / below};
  }

  const Network& network_;
  const Domain& domain_;
  std::size_t columns_;
  Norm norm_;
  JacobianBounds bounds_;
  ExactMaps exact_;
};

}  // namespace

std::string name_of(Norm norm) {
  constexpr std::array names{"2", "1", "inf"};
  return names.at(static_cast<std::size_t>(norm));
}

LipschitzResult find_lipschitz(const Problem& problem, const LipschitzOptions& options,
                               const Context& context) {
  require_whole_model(problem.network);
  require_interior(problem);
  require_positive_time_limit(options.time_limit);
  const Network network = with_sparse_maps(problem.network);
  return run_job(context, [&](const Job& job) {
    std::optional<SteepestRegion> question;
    const auto ask = [&](std::size_t /*index*/) -> Question& {
      return question.emplace(network, problem.domain, options.norm);
    };
    const Conclusion conclusion = answer(job, {1, ask}, options.time_limit).front();
    const Finding& best = conclusion.best;
    LipschitzResult result{{}, std::max(best.score, 0.0), conclusion.bound * tie_factor, {}};
    if (best.exists()) {
      result.sign_vector = to_text(best.pattern, network.bits());
    }
    if (conclusion.is_complete) {
      const double norm = job.ranks().together([&] { return question->norm_on(best.pattern); });
      result.lipschitz = std::clamp(norm, result.lower, result.upper);
    }
    return result;
  });
}

}  // namespace dualgraph
