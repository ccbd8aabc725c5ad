#include "verify/ball_system.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/random.hpp"
#include "verify/coordinates.hpp"
#include "verify/strict_system.hpp"

namespace dualgraph::testing {
namespace {

using verification::Axis;
using verification::Findings;
using verification::Form;
using verification::Range;
using verification::Role;

/// Small whole coefficients, so that many rows coincide or meet in a face. In an orthant, the first
/// rows are the coordinates.
struct WholeSystem {
  WholeSystem(Random& random, Range range) : ranges(1 + random.below(3), range) {
    for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
      axes.push_back({range == Range::unit, range == Range::free ? axis : verification::no_row});
      if (range == Range::free) {
        forms.emplace_back(ranges.size() + 1)[axis + 1] = 1;
      }
    }
    for (std::size_t count = 1 + random.below(5); count > 0; --count) {
      Form form(ranges.size() + 1);
      while (verification::is_constant(form)) {
        std::ranges::generate(form, [&] { return static_cast<int>(random.below(5)) - 2; });
      }
      forms.push_back(form);
    }
    pattern = {random.below(~Word{0})};
  }

  /// The true number may be anywhere in its ball.
  [[nodiscard]] verification::Balls blurred(Random& random, double radius) const {
    verification::Balls balls(forms.size(), ranges.size() + 1);
    for (std::size_t row = 0; row < balls.rows(); ++row) {
      for (std::size_t column = 0; column < balls.columns(); ++column) {
        if (const double value = forms[row][column].get_d(); value != 0 || random.below(4) == 0) {
          balls.set(row, column, {value + (random.below(2) == 0 ? 0.99 : -0.99) * radius, radius});
        }
      }
    }
    return balls;
  }

  /// With that row reversed, if it is one.
  [[nodiscard]] bool is_solvable(std::size_t reversed, bool with_copies) const {
    std::vector<Form> rows;
    rows.reserve(forms.size());
    for (std::size_t row = 0; row < forms.size(); ++row) {
      const bool reverses = row == reversed || (with_copies && inward(row) == inward(reversed));
      rows.push_back(verification::primitive(inward(row), reverses));
    }
    return verification::StrictSystem(ranges, rows).is_solvable();
  }

  [[nodiscard]] Form inward(std::size_t row) const {
    return verification::primitive(forms[row], !is_active(pattern, row));
  }

  std::vector<Range> ranges;
  std::vector<Axis> axes;
  std::vector<Form> forms;
  SignVector pattern;
};

Findings findings_of(const WholeSystem& whole, const verification::Balls& balls) {
  std::vector<const double*> rows(balls.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = balls.row(row);
  }
  Findings findings{false, std::vector(rows.size(), Role::open)};
  verification::BallSystem system;
  system.load(whole.axes, rows, whole.pattern, findings);
  const auto holds = [&](std::span<const double> point, std::size_t reversed) {
    return system.holds_at(point, reversed);
  };
  // A negative margin makes the simplex propose what is false.
  for (const double margin : {-0.3, -1e-9, 1e-9}) {
    system.settle(margin, holds);
  }
  if (system.bound(1e-9)) {
    system.settle(1e-9, holds);
  }
  return findings;
}

void expect_true(const WholeSystem& whole, const Findings& findings) {
  EXPECT_TRUE(whole.is_solvable(verification::no_row, false));
  for (std::size_t row = 0; row < findings.roles.size(); ++row) {
    const Role role = findings.roles[row];
    EXPECT_NE(role, Role::vanishes);
    EXPECT_TRUE(role != Role::facet || whole.is_solvable(row, false)) << row;
    EXPECT_TRUE(role != Role::redundant || !whole.is_solvable(row, true)) << row;
  }
}

TEST(BallSystem, ProvesOnlyWhatHoldsForEveryNumberInTheBalls) {
  std::map<Role, int> counts;
  for (std::uint64_t seed = 0; seed < 9000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const WholeSystem whole(random, static_cast<Range>(seed % 3));
    const double radius = std::array{1e-13, 1e-6, 0.05}[seed / 3 % 3];
    if (const Findings findings = findings_of(whole, whole.blurred(random, radius));
        findings.has_interior) {
      expect_true(whole, findings);
      std::ranges::for_each(findings.roles, [&](Role role) { ++counts[role]; });
    }
  }
  for (const Role role : {Role::open, Role::redundant, Role::facet}) {
    EXPECT_GT(counts[role], 1000);
  }
}

}  // namespace
}  // namespace dualgraph::testing
