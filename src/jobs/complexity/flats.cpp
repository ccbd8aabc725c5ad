#include "jobs/complexity/flats.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/random.hpp"
#include "graph/answers.hpp"
#include "network/simplify.hpp"
#include "parallel/for_each.hpp"
#include "parallel/stopwatch.hpp"
#include "parallel/work_pool.hpp"
#include "search/visitor.hpp"

namespace dualgraph {
namespace {

/// Kinderman and Monahan, "Computer generation of random variables using the ratio of uniform
/// deviates", ACM Transactions on Mathematical Software 3 (1977). The logarithm only accepts or
/// rejects, so ranks whose libraries round it differently still get the same digits.
double standard_normal(Random& random) {
  constexpr double widest = 0.8578;  // above sqrt(2 / e)
  while (true) {
    const double u = 1 - random.between(0, 1);
    const double ratio = random.between(-widest, widest) / u;
    if (ratio * ratio <= -4 * std::log(u)) {
      return ratio;
    }
  }
}

/// Takes the orthonormal `earlier` rows out of `row`, and scales it to length 1. Returns false if
/// too little of it is left for that.
bool orthonormalise(std::span<double> row, std::span<const double> earlier) {
  const auto product = [&](const double* other) {
    return std::inner_product(row.begin(), row.end(), other, 0.0);
  };
  // The second pass removes what rounding left of the first.
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t first = 0; first < earlier.size(); first += row.size()) {
      const double along = product(&earlier[first]);
      for (std::size_t input = 0; input < row.size(); ++input) {
        row[input] -= along * earlier[first + input];
      }
    }
  }
  const double length = std::sqrt(product(row.data()));
  if (length < 1e-6) {
    return false;
  }
  for (double& value : row) {
    value /= length;
  }
  return true;
}

/// The network at point + directions^T t, as a function of t. That map is a node of its own, so
/// that no weights are multiplied and rounded.
Network on_flat(const Network& network, std::vector<double> point, std::vector<double> directions) {
  const std::size_t inputs = point.size();
  const Array rows{{directions.size() / inputs, inputs}, std::move(directions)};
  Network result({rows.shape[0]});
  DenseMap columns{inputs, rows.shape[0],
                   selected(rows, transposition(rows.shape, Shape{1, 0})).values};
  result.add({"point of the flat", network.input_shape(),
              Affine{{{0, std::move(columns)}}, std::move(point), {}}});
  append_network(result, network);
  return result;
}

/// A unit of work is some points, or else one prefix in the cube of a point, whose signs then
/// follow this struct.
struct FlatWork {
  RowRange points;
  std::size_t prefix_length = 0;  ///< 0 for whole cubes
  double share = 1;
};

Bytes packed_work(const FlatWork& work, std::span<const Word> signs = {}) {
  Bytes unit(sizeof work + signs.size_bytes());
  std::memcpy(unit.data(), &work, sizeof work);
  std::ranges::copy(std::as_bytes(signs), unit.begin() + sizeof work);
  return unit;
}

/// Gives away points while it has any to spare, and then parts of the cube in hand. So a few large
/// cubes keep a team busy too.
class FlatCounter final : public Worker, Visitor {
 public:
  FlatCounter(const Job& job, WorkPool& pool, const Network& network, std::span<const Points> sets,
              const ComplexityOptions& options)
      : job_(job), pool_(pool), network_(network), sets_(sets), options_(options) {
    for (const Points& points : sets) {
      points_ += points.size();
    }
  }

  [[nodiscard]] std::uint64_t points() const { return points_; }
  /// A point may have parts on several ranks, and several on one.
  [[nodiscard]] const std::vector<Answer<std::uint64_t>>& parts() const { return parts_; }

  void run(const Bytes& unit) override {
    FlatWork work;
    std::memcpy(&work, unit.data(), sizeof work);
    Prefix prefix = Prefix::root(network_.bits());
    prefix.length = work.prefix_length;
    prefix.share = work.share;
    std::ranges::copy(std::span(unit).subspan(sizeof work),
                      std::as_writable_bytes(std::span(prefix.signs)).begin());
    for (left_ = work.points; left_.count > 0;) {
      --left_.count;
      count(left_.first++, prefix);
    }
  }

  std::optional<Bytes> give_away() override {
    if (const std::uint64_t given = (left_.count + 1) / 2; given > 0) {
      left_.count -= given;
      return packed_work({{left_.first + left_.count, given}});
    }
    const std::optional<Prefix> prefix = search_->give_away();
    if (!prefix) {
      return std::nullopt;
    }
    return packed_work({{parts_.back().row, 1}, prefix->length, prefix->share}, prefix->signs);
  }

  [[nodiscard]] Tally tally() const override { return tally_; }

  void show_progress(const Tally& total) override {
    job_.report({"counted", "regions", total.count, watch_.seconds(),
                 total.share / static_cast<double>(std::max<std::uint64_t>(points_, 1))});
  }

 private:
  using Visitor::give_away;

  [[nodiscard]] Network network_around(std::uint64_t point) const {
    auto set = sets_.begin();
    for (; point >= set->size(); ++set) {
      point -= set->size();
    }
    return on_flat(network_, set->point(point),
                   random_directions(options_, set->rows()[point], network_.inputs()));
  }

  void count(std::uint64_t point, const Prefix& prefix) {
    const Network flat = network_around(point);
    const std::unique_ptr<RegionSearch> search = make_search(flat, cube_);
    search_ = search.get();
    parts_.push_back({point, 0});
    search->run(prefix, *this);
  }

  Next leaf(Region& region) override {
    ++parts_.back().value;
    ++tally_.count;
    tally_.share += region.share();
    pool_.poll();
    return Next::proceed;
  }

  const Job& job_;
  WorkPool& pool_;
  const Network& network_;
  std::span<const Points> sets_;
  const ComplexityOptions& options_;
  Domain cube_ = Domain::cube(options_.dimensions, -options_.radius, options_.radius);
  Stopwatch watch_{job_.ranks()};
  std::uint64_t points_ = 0;

  RowRange left_;
  RegionSearch* search_ = nullptr;  ///< valid in `leaf`, which is the only place that polls
  std::vector<Answer<std::uint64_t>> parts_;
  Tally tally_;  ///< with a share of 1 for each cube
};

}  // namespace

std::vector<double> random_directions(const ComplexityOptions& options, std::int64_t row,
                                      std::size_t inputs) {
  Random random(options.seed, row);
  std::vector<double> directions(options.dimensions * inputs);
  for (std::size_t first = 0; first < directions.size();) {
    const std::span<double> next = std::span(directions).subspan(first, inputs);
    std::ranges::generate(next, [&] { return standard_normal(random); });
    first += orthonormalise(next, std::span(directions).first(first)) ? inputs : 0;
  }
  return directions;
}

std::vector<std::uint64_t> count_in_flats(const Job& job, const Network& network,
                                          std::span<const Points> sets,
                                          const ComplexityOptions& options) {
  WorkPool pool(job);
  FlatCounter counter(job, pool, network, sets, options);
  pool.run(counter, {packed_work({own_rows(job.ranks(), counter.points())})});
  const auto parts = job.ranks().concatenate<Answer<std::uint64_t>>(counter.parts());
  std::vector<std::uint64_t> regions(counter.points());
  for (const auto& [point, count] : parts.items) {
    regions[point] += count;
  }
  return regions;
}

}  // namespace dualgraph
