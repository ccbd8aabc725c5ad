// The Wasserstein distance between persistence diagrams is the least cost of a matching in which a
// bar may also go to the diagonal: M. Kerber, D. Morozov and A. Nigmetov, "Geometry helps to
// compare persistence diagrams", ACM Journal of Experimental Algorithmics 22, 2017. They
// approximate it by an auction. Here it is an assignment problem, or a problem on a line if all
// bars are born at 0.
#include "topology/wasserstein.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>

#include "core/simd.hpp"
#include "dualgraph/error.hpp"
#include "topology/assignment.hpp"

namespace dualgraph {
namespace {

using Bars = std::span<const Bar>;

/// A sum over numbers that were rounded to whole units is taken if that cannot have changed it by
/// more than this share. Bars that differ vastly in length would otherwise swamp the short ones.
constexpr double distance_accuracy = 4e-10;

double last_death(Bars left, Bars right) {
  double last = 0;
  for (const Bars bars : {left, right}) {
    last = bars.empty() ? last : std::max(last, bars.back().death);
  }
  return last;
}

/// A power of two that takes `size` to just below 2^`exponent`, as far as there is one.
double scale_to(int exponent, double size) {
  return std::ldexp(1.0, std::min(exponent - 1 - std::ilogb(size), 1000));
}

/// Order 1 with all births 0 is a least-cost flow on a line, solved in one ascending sweep.
///
/// Each death pays to join the diagonal, or takes the last offer of the other diagram if that is
/// cheaper. It then offers the other diagram to undo what it did, for a refund and the way there.
/// All offers grow dearer at the same rate, so the last is always the best. Refunds cancel, so the
/// sweep is in integers. It gives nothing if those were too coarse.
std::optional<double> sweep_deaths(Bars left, Bars right) {
  struct Offer {
    std::int64_t price;
    std::int64_t place;
  };
  const std::size_t bars = left.size() + right.size();
  const double scale =
      scale_to(60 - static_cast<int>(std::bit_width(bars)), last_death(left, right));
  const auto offers =
      std::make_unique_for_overwrite<Offer[]>(bars + 2);  // NOLINT(*-avoid-c-arrays)
  // The last offer to each diagram. Each stack has one that is never taken at its bottom.
  Offer* for_left = offers.get();
  Offer* for_right = for_left + right.size() + 1;
  *for_left = *for_right = {std::int64_t{1} << 62, 0};
  std::int64_t cost = 0;
  const auto settle = [&cost, scale](double death, Offer*& own, Offer*& other) {
    const auto to_diagonal = static_cast<std::int64_t>(death * scale);
    const std::int64_t place = 2 * to_diagonal;
    const std::int64_t offered = own->price + (place - own->place);
    const std::int64_t price = std::min(offered, to_diagonal);
    own -= offered < to_diagonal ? 1 : 0;
    *++other = {-price, place};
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
  // No death was moved by two units, and the distance obeys the triangle inequality.
  return static_cast<double>(2 * bars) <= distance_accuracy * static_cast<double>(cost)
             ? std::optional(static_cast<double>(cost) / 2 / scale)
             : std::nullopt;
}

double raised(double length, Order order) {
  return order == Order::first ? length : length * length;
}

double root_of(double cost, Order order) {
  return order == Order::first ? cost : std::sqrt(cost);
}

/// One anti-diagonal of the alignment, whose entries do not depend on each other.
DUALGRAPH_KERNEL void align_diagonal(std::span<const double> left, const double* right,
                                     const double* last, const double* before_last,
                                     double* __restrict next, Order order) {
  for (std::size_t at = 0; at < left.size(); ++at) {
    const double matched = before_last[at] + raised(std::abs(left[at] - right[at]), order);
    const double left_dropped = last[at] + raised(left[at] / 2, order);
    const double right_dropped = last[at + 1] + raised(right[at] / 2, order);
    next[at] = simd::min(matched, simd::min(left_dropped, right_dropped));
  }
}

/// With all births 0, a best matching keeps the order of the deaths, so it is an alignment. That
/// only adds costs, so nothing cancels.
double align_deaths(Bars left, Bars right, Order order, Poller& poller) {
  // This keeps the squares as far from underflow as overflow allows.
  const double scale = scale_to(480, last_death(left, right));
  const auto scaled_death = [scale](Bar bar) { return bar.death * scale; };
  // A leading 0 stands for none; the right is reversed, so that both run along an anti-diagonal.
  std::vector<double> rising{0};
  std::vector<double> falling{0};
  std::ranges::transform(left, std::back_inserter(rising), scaled_death);
  std::ranges::transform(right, std::back_inserter(falling), scaled_death);
  std::ranges::reverse(falling);
  // Entry i + 1 of diagonal s is the cost of the first i bars on the left and s - i on the right.
  std::array<std::vector<double>, 3> diagonals;
  diagonals.fill(std::vector(left.size() + 2, std::numeric_limits<double>::infinity()));
  diagonals[0][1] = 0;
  const std::size_t total = left.size() + right.size();
  for (std::size_t sum = 1; sum <= total; ++sum) {
    const std::size_t first = sum - std::min(sum, right.size());
    const std::size_t count = std::min(sum, left.size()) + 1 - first;
    poller.count(count);
    align_diagonal(std::span(rising).subspan(first, count), &falling[right.size() + first - sum],
                   &diagonals[(sum + 2) % 3][first], &diagonals[(sum + 1) % 3][first],
                   &diagonals[sum % 3][first + 1], order);
  }
  return root_of(diagonals[total % 3].back(), order) / scale;
}

double to_diagonal(Bar bar) {
  return (bar.death - bar.birth) / 2;
}

double between(Bar one, Bar other) {
  return std::max(std::abs(one.birth - other.birth), std::abs(one.death - other.death));
}

/// The distance by the matching that is best when lengths are capped at `ceiling`, and costs are
/// rounded to integers on a scale where the cap costs `units`.
double distance_below(Bars fewer, Bars more, Order order, double ceiling, double units,
                      Poller& poller) {
  const auto cost_of = [&](double length) {
    return static_cast<std::int64_t>(units * raised(std::min(length / ceiling, 1.0), order));
  };
  std::vector<std::int64_t> alone(more.size());
  std::ranges::transform(more, alone.begin(), [&](Bar bar) { return cost_of(to_diagonal(bar)); });
  // The cost of each pair, minus that of sending its bar of `more` to the diagonal. Both bars of a
  // pair may also go to the diagonal, if that is cheaper.
  std::vector<double> extra_costs;
  extra_costs.reserve(fewer.size() * more.size());
  for (const Bar one : fewer) {
    poller.count(more.size());
    const std::int64_t apart = cost_of(to_diagonal(one));
    for (std::size_t other = 0; other < more.size(); ++other) {
      extra_costs.push_back(
          static_cast<double>(std::min(cost_of(between(one, more[other])) - alone[other], apart)));
    }
  }
  std::vector<double> lengths(more.size());
  std::ranges::transform(more, lengths.begin(), to_diagonal);
  for (std::size_t row = 0; const std::size_t column :
                            cheapest_assignment(extra_costs, fewer.size(), more.size(), poller)) {
    const Bar one = fewer[row++];
    if (cost_of(between(one, more[column])) - alone[column] <= cost_of(to_diagonal(one))) {
      lengths[column] = between(one, more[column]);
    } else {
      lengths.push_back(to_diagonal(one));
    }
  }
  return std::accumulate(lengths.begin(), lengths.end(), 0.0, [order](double sum, double length) {
    return order == Order::first ? sum + length : std::hypot(sum, length);
  });
}

/// The Hungarian method subtracts costs, which is exact for whole numbers. A matching that it finds
/// bounds every length in the best one, so the next round can take finer units.
double assign_bars(Bars fewer, Bars more, Order order, Poller& poller) {
  if (fewer.size() * more.size() > most_bar_pairs) {
    throw InputError(
        fmt::format("matching {} bars with {} is above the limit of {} pairs; take fewer points",
                    fewer.size(), more.size(), most_bar_pairs));
  }
  // Prices stay within a few times the largest cost, and so below 2^53.
  constexpr double units = 0x1p49;
  double distance = distance_below({}, fewer, order, 1, 1, poller) +
                    distance_below({}, more, order, 1, 1, poller);
  while (distance > 0) {
    const double ceiling = 2 * distance;
    distance = distance_below(fewer, more, order, ceiling, units, poller);
    // Two matchings differ in at most four costs for each row, each of them less than a unit off.
    if (static_cast<double>(4 * fewer.size()) <=
        distance_accuracy * units * raised(distance / ceiling, order)) {
      break;
    }
  }
  return distance;
}

bool is_born_at_zero(Bars bars) {
  return bars.empty() || (bars.front().birth == 0 && bars.back().birth == 0);
}

}  // namespace

double wasserstein(Bars left, Bars right, Order order, const std::function<void()>& poll) {
  // One order of the two, so that the result is symmetric to the last digit.
  if (left.size() == right.size() ? std::ranges::lexicographical_compare(right, left)
                                  : right.size() < left.size()) {
    std::swap(left, right);
  }
  if (std::ranges::equal(left, right)) {
    return 0;
  }
  Poller poller(poll);
  if (!is_born_at_zero(left) || !is_born_at_zero(right)) {
    return assign_bars(left, right, order, poller);
  }
  const std::optional<double> swept =
      order == Order::first ? sweep_deaths(left, right) : std::nullopt;
  return swept ? *swept : align_deaths(left, right, order, poller);
}

}  // namespace dualgraph
