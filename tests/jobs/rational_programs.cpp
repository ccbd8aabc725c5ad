#include "jobs/rational_programs.hpp"

#include <algorithm>
#include <numeric>

namespace dualgraph::testing {
namespace {

/// The origin's nearest point in a polyhedron is a sum of its normals, with a multiplier for each
/// row that is tight there. See Goldfarb and Idnani, "A numerically stable dual method for solving
/// strictly convex quadratic programs", Mathematical Programming 27, 1983.
class EuclideanStep {
 public:
  explicit EuclideanStep(const RationalRows& rows) : rows_(rows), is_tight_(rows.size()) {
    for (const RationalRow& row : rows) {
      RationalRow& entries = tableau_.emplace_back(1, row[0]);
      for (const RationalRow& other : rows) {
        entries.push_back(
            std::inner_product(row.begin() + 1, row.end(), other.begin() + 1, Rational(0)));
      }
    }
  }

  RationalPoint solve() && {
    for (std::size_t row = first_broken(); row < rows_.size(); row = first_broken()) {
      while (!is_tight_[row]) {
        exchange(first_to_vanish(row));
      }
    }
    RationalRow sum(rows_.front().size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      add_multiple(sum, is_tight_[row] ? tableau_[row][0] : Rational(0), rows_[row]);
    }
    return {sum.begin() + 1, sum.end()};
  }

 private:
  [[nodiscard]] std::size_t first_broken() const {
    return std::ranges::find_if(tableau_, [](const RationalRow& row) { return row[0] < 0; }) -
           tableau_.begin();
  }

  /// While the multiplier of a broken row grows: that row, or the multiplier of a tight one.
  [[nodiscard]] std::size_t first_to_vanish(std::size_t broken) const {
    std::vector<std::pair<Rational, std::size_t>> zeros;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const Rational& rate = tableau_[row][1 + broken];
      if (row == broken ? rate > 0 : is_tight_[row] && rate < 0) {
        zeros.emplace_back(-tableau_[row][0] / rate, row);
      }
    }
    return std::ranges::min(zeros).second;
  }

  void exchange(std::size_t row) {
    const Rational pivot = std::exchange(tableau_[row][1 + row], -1);
    tableau_[row] = times(tableau_[row], -1 / pivot);
    for (std::size_t other = 0; other < rows_.size(); ++other) {
      if (other != row) {
        const Rational factor = std::exchange(tableau_[other][1 + row], 0);
        add_multiple(tableau_[other], factor, tableau_[row]);
      }
    }
    is_tight_[row].flip();
  }

  const RationalRows& rows_;
  /// A tight row's multiplier, or another row's value, as a function of the rest.
  RationalRows tableau_;
  std::vector<bool> is_tight_;
};

/// The variables are the step's positive parts, its negative parts, and its length.
RationalPoint step_by_simplex(Norm norm, const RationalRows& rows) {
  const std::size_t inputs = rows.front().size() - 1;
  RationalRows split = rows;
  for (RationalRow& row : split) {
    const RationalRow opposite = times(row, -1);
    row.insert(row.end(), opposite.begin() + 1, opposite.end());
    row.emplace_back(0);
  }
  RationalRow length(2 + 2 * inputs);
  length.back() = 1;
  for (std::size_t input = 0; input < inputs; ++input) {
    if (input == 0 || norm == Norm::infinity) {
      split.push_back(length);
    }
    split.back()[1 + input] = split.back()[1 + inputs + input] = -1;
  }
  const RationalPoint parts = maximum_of(times(length, -1), split, Box(1 + 2 * inputs)).point;
  RationalPoint step;
  for (std::size_t input = 0; input < inputs; ++input) {
    step.emplace_back(parts.at(input) - parts.at(inputs + input));
  }
  return step;
}

}  // namespace

Box box_of(const Domain& domain) {
  Box box;
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    box.push_back({domain.lower[input], domain.upper[input]});
  }
  return box;
}

Box box_around(const std::vector<double>& point, double reach) {
  Box box;
  for (const double x : point) {
    box.push_back(
        {std::nextafter(x - reach, -lp::infinity), std::nextafter(x + reach, lp::infinity)});
  }
  return box;
}

Rational value_at(const RationalRow& row, const RationalPoint& point) {
  return std::inner_product(point.begin(), point.end(), row.begin() + 1, row[0]);
}

bool are_met_at(const RationalRows& rows, const RationalPoint& point) {
  return std::ranges::all_of(rows, [&](const auto& row) { return value_at(row, point) >= 0; });
}

RationalOptimum maximum_of(const RationalRow& objective, const RationalRows& rows, const Box& box) {
  if (std::ranges::any_of(box, [](lp::Bounds side) { return side.lower > side.upper; })) {
    return {};
  }
  const lp::StandardForm<Rational> form(box, 0);
  ExactRows standard;
  standard.columns = form.columns();
  for (const RationalRow& row : rows) {
    standard.append_multiple(form.substituted<Rational>(row));
  }
  lp::ExactSimplex simplex(form.bounds());
  const lp::Status status =
      simplex.maximise(Fractions::of(form.substituted<Rational>(objective)).numerators,
                       lp::positive_rows(standard), std::vector<lp::ExactColumn>(form.columns()));
  if (status != lp::Status::optimal) {
    return {status};
  }
  const RationalPoint point = form.coordinates(simplex.vertex());
  return {status, value_at(objective, point), point};
}

// One more variable is how far the strict rows are above 0.
bool are_solvable(RationalRows rows, const RationalRows& strict, Box box) {
  for (RationalRow& row : rows) {
    row.emplace_back(0);
  }
  for (const RationalRow& row : strict) {
    rows.emplace_back(row).emplace_back(-1);
  }
  box.push_back({0, 1});
  RationalRow margin(1 + box.size());
  margin.back() = 1;
  return maximum_of(margin, rows, box).value > 0;
}

Rational length_in(Norm norm, const RationalPoint& step) {
  Rational length = 0;
  for (const Rational& entry : step) {
    const Rational size = norm == Norm::two ? Rational(entry * entry) : abs(entry);
    length = norm == Norm::infinity ? std::max(length, size) : Rational(length + size);
  }
  return length;
}

// Few rows matter, so a row joins the program only once a shortest step has broken it.
std::optional<Rational> distance_within(Norm norm, const RationalPoint& point, RationalRows rows,
                                        const std::optional<Rational>& limit) {
  for (RationalRow& row : rows) {
    row[0] = value_at(row, point);
  }
  RationalRows chosen;
  RationalPoint step(point.size());
  while (!limit || length_in(norm, step) <= *limit) {
    const std::size_t before = chosen.size();
    std::ranges::copy_if(rows, std::back_inserter(chosen),
                         [&](const RationalRow& row) { return value_at(row, step) < 0; });
    if (chosen.size() == before) {
      return length_in(norm, step);
    }
    step = norm == Norm::two ? EuclideanStep(chosen).solve() : step_by_simplex(norm, chosen);
  }
  return std::nullopt;
}

}  // namespace dualgraph::testing
