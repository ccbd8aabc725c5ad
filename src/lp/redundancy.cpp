#include "lp/redundancy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "lp/interior_point.hpp"
#include "lp/least_norm.hpp"

namespace dualgraph::lp {
namespace {

/// How far a point is put from each constraint, as a share of the centre's distance from it.
constexpr double facet_margin = 0x1p-20;
constexpr std::size_t no_constraint = std::numeric_limits<std::size_t>::max();

}  // namespace

/// Its constraints are the rows, and then the lower and the upper bound of each coordinate in turn.
/// An upper bound that is infinite is the constraint 1 > 0.
class Redundancy::Search {
 public:
  explicit Search(Constraints& constraints)
      : constraints_(constraints),
        rows_(constraints.size()),
        columns_(static_cast<Eigen::Index>(constraints.columns())),
        is_facet_(rows_ + 2 * (constraints.columns() - 1)),
        scratch_(2 * constraints.stride()),
        values_(std::ssize(is_facet_), columns_, [this](std::size_t at) { return values_of(at); }),
        slacks_(std::ssize(is_facet_), columns_, [this](std::size_t at) { return slacks_of(at); }),
        nearest_(columns_ - 1) {
    Eigen::VectorXd costs(columns_ - 1);
    for (Eigen::Index column = 1; column < columns_; ++column) {
      costs[column - 1] = std::isinf(constraints.upper_bounds()[column]) ? 1 : 0;
    }
    centre_ = columns_ > 1 ? analytic_centre(values_, costs) : std::nullopt;
    if (!centre_ || !is_proved_at(centre_->point, centre_->values, no_constraint)) {
      centre_.reset();
      return;
    }
    normals_ = values_.transposed().bottomRows(columns_ - 1);
    centre_->metric.matrixL().solveInPlace(normals_);
    lengths_ = normals_.colwise().norm().transpose();
  }

  [[nodiscard]] bool has_interior() const { return centre_.has_value(); }
  [[nodiscard]] std::size_t bound(std::size_t column, bool is_upper) const {
    return rows_ + 2 * (column - 1) + (is_upper ? 1 : 0);
  }

  Verdict beyond(std::size_t reversed) {
    constexpr int most_rounds = 200;
    if (!centre_ || is_facet_[reversed]) {
      return {centre_ ? Proof::has_interior : Proof::none, {}};
    }
    nearest_.clear();
    std::vector<std::size_t> broken{reversed};
    for (int round = 0; round < most_rounds && !broken.empty(); ++round) {
      const bool is_met =
          std::ranges::all_of(broken, [&](std::size_t at) { return require(at, reversed); });
      // Together with the box, the multipliers are mostly a proof long before the search fails.
      if (Verdict verdict = refute(reversed); !is_met || verdict.proof != Proof::none) {
        return verdict;
      }
      const Eigen::VectorXd point = point_at(nearest_.solution());
      const Eigen::VectorXd values = values_.times(point);
      broken = most_broken(values, reversed);
      if (broken.empty() && is_proved_at(point, values, reversed)) {
        is_facet_[reversed] = true;
        try_tight_constraints(reversed);
        return {Proof::has_interior, {}};
      }
    }
    return {};
  }

 private:
  std::span<const double> values_of(std::size_t index) {
    if (index < rows_) {
      return constraints_.row(index).first(columns_);
    }
    const std::size_t column = 1 + (index - rows_) / 2;
    std::ranges::fill(scratch_, 0);
    if (index == bound(column, false)) {
      scratch_[column] = 1;
    } else {
      scratch_[0] = 1;
      scratch_[column] = std::isinf(constraints_.upper_bounds()[column]) ? 0 : -1;
    }
    return std::span(scratch_).first(columns_);
  }

  /// A bound's value is one rounded difference, so its sign is right.
  std::span<const double> slacks_of(std::size_t index) {
    std::ranges::fill(scratch_, 0);
    return (index < rows_ ? constraints_.slacks(index) : std::span<const double>(scratch_))
        .first(columns_);
  }

  /// The check of `Constraints::sign_at`, for all constraints.
  [[nodiscard]] bool is_proved_at(const Eigen::VectorXd& point, Eigen::VectorXd values,
                                  std::size_t reversed) const {
    if (reversed != no_constraint) {
      values[static_cast<Eigen::Index>(reversed)] *= -1;
    }
    return values.allFinite() &&
           (values.array() > slacks_.times(point.cwiseAbs()).array() + error_floor).all();
  }

  /// From coordinates in which the centre is 0, and the norm is the usual one.
  [[nodiscard]] Eigen::VectorXd point_at(const Eigen::VectorXd& offset) const {
    Eigen::VectorXd point = centre_->point;
    point.tail(columns_ - 1) += centre_->metric.matrixU().solve(offset);
    return point;
  }

  /// In those coordinates.
  [[nodiscard]] double distance_to(std::size_t index) const {
    return centre_->values[index] / lengths_[index];
  }

  bool require(std::size_t index, std::size_t reversed) {
    const double sign = index == reversed ? -1 : 1;
    return nearest_.require(index, normals_.col(index) * (sign / lengths_[index]),
                            (facet_margin - sign) * distance_to(index));
  }

  /// Looking at all constraints costs as much as adding dozens, so each round takes several.
  [[nodiscard]] std::vector<std::size_t> most_broken(const Eigen::VectorXd& values,
                                                     std::size_t reversed) const {
    std::vector<std::size_t> broken;
    for (std::size_t index = 0; index < is_facet_.size(); ++index) {
      if ((index == reversed ? -1 : 1) * values[index] <
          facet_margin / 2 * centre_->values[index]) {
        broken.push_back(index);
      }
    }
    std::ranges::sort(broken, {}, [&](std::size_t at) { return values[at] / lengths_[at]; });
    broken.resize(std::min(broken.size(), 16 + nearest_.tight().size() / 2));
    return broken;
  }

  /// Beside a point that lies beyond one constraint are points beyond each that is tight there.
  void try_tight_constraints(std::size_t reversed) {
    const std::span<const std::size_t> tight = nearest_.tight();
    const Eigen::Index own = std::ranges::find(tight, reversed) - tight.begin();
    const Eigen::VectorXd solution = nearest_.solution();
    for (Eigen::Index place = 0; place < std::ssize(tight) && own < std::ssize(tight); ++place) {
      if (!is_facet_[tight[place]]) {
        Eigen::VectorXd rise = Eigen::VectorXd::Zero(std::ssize(tight));
        rise[own] = -2 * facet_margin * distance_to(reversed);
        rise[place] = -2 * facet_margin * distance_to(tight[place]);
        const Eigen::VectorXd point = point_at(solution + nearest_.shift(rise));
        is_facet_[tight[place]] = is_proved_at(point, values_.times(point), tight[place]);
      }
    }
  }

  // The check takes the coordinates' whole range, so the bounds need no multipliers. A reversed
  // bound is one more row.
  Verdict refute(std::size_t reversed) {
    constexpr double negligible_share = 1e-9;
    const Eigen::VectorXd weights = nearest_.multipliers();
    const double least = negligible_share * weights.maxCoeff();
    std::vector<double> multipliers(rows_ + 1);
    Verdict verdict;
    for (Eigen::Index place = 0; const std::size_t index : nearest_.tight()) {
      if (const double weight = weights[place++];
          weight > least && (index < rows_ || index == reversed)) {
        multipliers[std::min(index, rows_)] = weight / lengths_[index];
        verdict.blamed.resize(verdict.blamed.size() + (index < rows_ ? 1 : 0), index);
      }
    }
    if (reversed >= rows_) {
      push_bound(reversed);
    }
    constraints_.negate_row(std::min(reversed, rows_));
    verdict.proof = constraints_.refute(multipliers, scratch_);
    reversed < rows_ ? constraints_.negate_row(reversed) : constraints_.pop();
    // The check itself assumes the bounds, so a reversed bound always leaves no interior. Only an
    // empty closure proves that it is redundant.
    if (reversed >= rows_ && verdict.proof != Proof::empty_closure) {
      verdict.proof = Proof::none;
    }
    return verdict;
  }

  void push_bound(std::size_t index) {
    RoundedRows row(1, columns_);
    for (std::size_t column = 0; const double value : values_of(index)) {
      row.set(0, column, {value * constraints_.orientation()[column]});
      ++column;
    }
    constraints_.push(row.row(0));
  }

  Constraints& constraints_;
  std::size_t rows_;
  Eigen::Index columns_;
  std::vector<bool> is_facet_;  ///< as far as that is proved
  std::vector<double> scratch_;
  MixedRows values_;
  MixedRows slacks_;
  std::optional<InnerPoint> centre_;
  Eigen::MatrixXd normals_;  ///< a column for each constraint, in the coordinates of `point_at`
  Eigen::VectorXd lengths_;
  LeastNorm nearest_;
};

Redundancy::Redundancy(Constraints& constraints) : search_(std::make_unique<Search>(constraints)) {}

Redundancy::~Redundancy() = default;

bool Redundancy::has_interior() const {
  return search_->has_interior();
}

Redundancy::Verdict Redundancy::beyond_row(std::size_t row) {
  return search_->beyond(row);
}

Redundancy::Verdict Redundancy::beyond_bound(std::size_t column, bool is_upper) {
  return search_->beyond(search_->bound(column, is_upper));
}

}  // namespace dualgraph::lp
