#include "topology/wasserstein.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>

#include "core/simd.hpp"
#include "dualgraph/error.hpp"
#include "topology/assignment.hpp"

namespace dualgraph {
namespace {

using Bars = std::span<const Bar>;

/// Order 1 with all births 0 is a least-cost flow on a line, solved in one ascending sweep.
///
/// Each death pays to join the diagonal, or takes the last offer of the other diagram if that is
/// cheaper. It then offers the other diagram to undo what it did, for a refund and the way there.
/// All offers grow dearer at the same rate, so the last is always the best.
double sweep_deaths(Bars left, Bars right) {
  struct Offer {
    double price;
    double place;
  };
  constexpr double never = std::numeric_limits<double>::infinity();
  const auto offers = std::make_unique_for_overwrite<Offer[]>(  // NOLINT(*-avoid-c-arrays)
      left.size() + right.size() + 2);
  // The last offer to each diagram. Each stack has one that is never taken at its bottom.
  Offer* for_left = offers.get();
  Offer* for_right = for_left + right.size() + 1;
  *for_left = *for_right = {never, 0};
  double cost = 0;
  const auto settle = [&cost](double death, Offer*& own, Offer*& other) {
    const double offered = own->price + (death - own->place);
    const double price = std::min(offered, death / 2);
    own -= offered < death / 2 ? 1 : 0;
    *++other = {-price, death};
    cost += price;
  };
  auto next = right.begin();
  for (const Bar& bar : left) {
    for (; next != right.end() && next->death < bar.death; ++next) {
      settle(next->death, for_right, for_left);
    }
    settle(bar.death, for_left, for_right);
  }
  for (; next != right.end(); ++next) {
    settle(next->death, for_right, for_left);
  }
  return std::max(cost, 0.0);
}

/// One anti-diagonal of the alignment, whose entries do not depend on each other.
DUALGRAPH_KERNEL void align_diagonal(std::span<const double> left, const double* right,
                                     const double* last, const double* before_last,
                                     double* __restrict next) {
  for (std::size_t at = 0; at < left.size(); ++at) {
    const double gap = left[at] - right[at];
    const double matched = before_last[at] + gap * gap;
    const double left_dropped = last[at] + left[at] * left[at] / 4;
    const double right_dropped = last[at + 1] + right[at] * right[at] / 4;
    next[at] = simd::min(matched, simd::min(left_dropped, right_dropped));
  }
}

/// Order 2 with all births 0: a best matching keeps the order of the deaths, so it is an alignment.
double align_deaths(Bars left, Bars right) {
  // A leading 0 stands for none; the right is reversed, so that both run along an anti-diagonal.
  std::vector<double> rising{0};
  std::vector<double> falling{0};
  std::ranges::transform(left, std::back_inserter(rising), &Bar::death);
  std::ranges::transform(right, std::back_inserter(falling), &Bar::death);
  std::ranges::reverse(falling);
  // Entry i + 1 of diagonal s is the cost of the first i bars on the left and s - i on the right.
  std::array<std::vector<double>, 3> diagonals;
  diagonals.fill(std::vector(left.size() + 2, std::numeric_limits<double>::infinity()));
  diagonals[0][1] = 0;
  const std::size_t total = left.size() + right.size();
  for (std::size_t sum = 1; sum <= total; ++sum) {
    const std::size_t first = sum - std::min(sum, right.size());
    const std::size_t count = std::min(sum, left.size()) + 1 - first;
    align_diagonal(std::span(rising).subspan(first, count), &falling[right.size() + first - sum],
                   &diagonals[(sum + 2) % 3][first], &diagonals[(sum + 1) % 3][first],
                   &diagonals[sum % 3][first + 1]);
  }
  return diagonals[total % 3].back();
}

double assign_bars(Bars fewer, Bars more, Order order) {
  if (fewer.size() * more.size() > most_bar_pairs) {
    throw InputError(
        fmt::format("matching {} bars with {} is above the limit of {} pairs; take fewer points",
                    fewer.size(), more.size(), most_bar_pairs));
  }
  const auto raised = [order](double length) {
    return order == Order::first ? length : length * length;
  };
  const auto to_diagonal = [&](Bar bar) { return raised((bar.death - bar.birth) / 2); };
  const auto between = [&](Bar one, Bar other) {
    const double direct =
        raised(std::max(std::abs(one.birth - other.birth), std::abs(one.death - other.death)));
    return std::min(direct, to_diagonal(one) + to_diagonal(other));
  };
  std::vector<double> extra_costs;
  extra_costs.reserve(fewer.size() * more.size());
  for (const Bar one : fewer) {
    for (const Bar other : more) {
      extra_costs.push_back(between(one, other) - to_diagonal(other));
    }
  }
  // Summed afresh, since the extra costs cancel.
  std::vector<double> costs(more.size());
  std::ranges::transform(more, costs.begin(), to_diagonal);
  for (std::size_t row = 0;
       const std::size_t column : cheapest_assignment(extra_costs, fewer.size(), more.size())) {
    costs[column] = between(fewer[row++], more[column]);
  }
  return std::accumulate(costs.begin(), costs.end(), 0.0);
}

bool is_born_at_zero(Bars bars) {
  return bars.empty() || (bars.front().birth == 0 && bars.back().birth == 0);
}

}  // namespace

double wasserstein(Bars left, Bars right, Order order) {
  // One order of the two, so that the result is symmetric to the last digit.
  if (left.size() == right.size() ? std::ranges::lexicographical_compare(right, left)
                                  : right.size() < left.size()) {
    std::swap(left, right);
  }
  if (std::ranges::equal(left, right)) {
    return 0;
  }
  double cost = 0;
  if (!is_born_at_zero(left) || !is_born_at_zero(right)) {
    cost = assign_bars(left, right, order);
  } else {
    cost = order == Order::first ? sweep_deaths(left, right) : align_deaths(left, right);
  }
  return order == Order::first ? cost : std::sqrt(cost);
}

}  // namespace dualgraph
