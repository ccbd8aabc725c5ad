#include "jobs/expressivity/betti_space.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "jobs/expressivity/kinds.hpp"

namespace dualgraph {
namespace {

ExpressivityResult::Distribution distribution_of(std::span<const std::int32_t> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  std::vector<std::uint64_t> histogram(std::ranges::max(values) + 1);
  double squares = 0;
  for (const std::int32_t value : values) {
    ++histogram[value];
    squares += (value - mean) * (value - mean);
  }
  const double reach = normal_quantile * std::sqrt(squares / std::max(1.0, count - 1) / count);
  return {histogram, mean, std::max(0.0, mean - reach), mean + reach};
}

}  // namespace

BettiSpace::BettiSpace(const Job& job, const Study& study, const Samples& own)
    : job_(job), kind_of_(study.sampling.samples) {
  kinds_ = find_kinds(job.ranks(), own, &NetworkSample::betti, kind_of_);
}

std::vector<ExpressivityResult::Distribution> BettiSpace::distributions() const {
  std::vector<ExpressivityResult::Distribution> found;
  std::vector<std::int32_t> values(kind_of_.size());
  for (std::size_t dimension = 0; dimension < kinds_.front().size(); ++dimension) {
    std::ranges::transform(kind_of_, values.begin(),
                           [&](std::size_t kind) { return kinds_[kind][dimension]; });
    found.push_back(distribution_of(values));
  }
  return found;
}

std::vector<SpreadCurve> BettiSpace::spreads(std::span<const std::vector<bool>> sets,
                                             std::uint64_t seed) const {
  return job_.ranks().together([&] {
    const Spread spread(kind_of_, sets, seed);
    std::vector<double> sums(spread.sum_size());
    std::vector<double> distances(kinds_.size());
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
      job_.check_stop();
      std::ranges::transform(kinds_, distances.begin(), [&](const auto& other) {
        return std::inner_product(other.begin(), other.end(), kinds_[kind].begin(), 0.0,
                                  std::plus{}, [](int x, int y) { return std::abs(x - y); });
      });
      spread.add_kind(kind, distances, sums);
    }
    return spread.curves(sums);
  });
}

}  // namespace dualgraph
