#include "jobs/generalization/nearest.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/rounded.hpp"
#include "core/sign_vector.hpp"
#include "core/simd.hpp"
#include "parallel/delivery.hpp"
#include "parallel/for_each.hpp"

namespace dualgraph {
namespace {

using RowList = std::span<const std::uint64_t>;

/// The rows from `first` on, but at most `count`.
inline RowList block_of(RowList rows, std::size_t first, std::size_t count) {
  return rows.subspan(first, std::min(count, rows.size() - first));
}

/// How many rows of that size fill a block of memory.
inline std::size_t rows_per_block(std::size_t block_bytes, std::size_t row_bytes) {
  return std::clamp<std::size_t>(block_bytes / row_bytes, 8, 1024);
}

/// Candidates must come in the order of their rows, so that a tie goes to the lowest.
template <class Distance>
void keep_nearer(Nearest<Distance>& best, Nearest<Distance> offer) {
  if (offer.row >= 0 && (best.row < 0 || offer.distance < best.distance)) {
    best = offer;
  }
}

struct ClassMembers {
  std::vector<std::uint64_t> queries;
  std::vector<std::uint64_t> points;  ///< of those queries
  std::vector<std::uint64_t> targets;
};

std::map<std::int32_t, ClassMembers> members_by_class(const ClassSearch& search, RowRange targets) {
  std::map<std::int32_t, ClassMembers> classes;
  for (std::uint64_t number = 0; const ClassQuery& query : search.queries) {
    classes[query.target_class].queries.push_back(number++);
    classes[query.target_class].points.push_back(query.point);
  }
  for (std::uint64_t row = targets.first; row < targets.first + targets.count; ++row) {
    if (search.classes[row] != no_class) {
      classes[search.classes[row]].targets.push_back(row);
    }
  }
  return classes;
}

/// A block of targets is small enough to stay in the cache while a batch of points passes over it.
struct ScanSizes {
  std::size_t batch_rows;
  std::size_t block_rows;
};

/// Collective. `load(rows)` makes a batch of points, and `compare(batch, rows, best)` offers each
/// of them a block of this rank's targets of their class. The blocks come in ascending order.
template <class Distance, class Load, class Compare>
std::vector<Nearest<Distance>> nearest_by_class(const Job& job, const ClassSearch& search,
                                                const ProgressReport& stage, ScanSizes sizes,
                                                const Load& load, const Compare& compare) {
  const Team& ranks = job.ranks();
  std::vector<Nearest<Distance>> own;
  ranks.together([&] {
    own.resize(search.queries.size());
    const RowRange targets = own_rows(ranks, search.classes.size());
    const std::map<std::int32_t, ClassMembers> classes = members_by_class(search, targets);
    std::uint64_t pairs = 0;
    for (const auto& [label, members] : classes) {
      pairs += members.points.size() * members.targets.size();
    }
    const Advance advance = job.watch(stage, pairs * ranks.size(), ranks.size());
    for (const auto& [label, members] : classes) {
      for (std::size_t done = 0; done < members.points.size() && !members.targets.empty();) {
        const RowList points = block_of(members.points, done, sizes.batch_rows);
        const auto batch = load(points);
        std::vector<Nearest<Distance>> best(points.size());
        for (std::size_t first = 0; first < members.targets.size(); first += sizes.block_rows) {
          const RowList rows = block_of(members.targets, first, sizes.block_rows);
          compare(batch, rows, best);
          advance(best.size() * rows.size());
        }
        for (const Nearest<Distance>& found : best) {
          own[members.queries[done++]] = found;
        }
      }
    }
  });
  return combine_each(ranks, std::move(own), keep_nearer<Distance>);
}

struct PackedPatterns {
  std::span<const std::uint8_t> packed;
  std::size_t bytes = 0;
  std::uint64_t first_row = 0;

  [[nodiscard]] std::size_t words() const { return words_for(8 * bytes); }

  [[nodiscard]] std::vector<Word> words_of(RowList rows) const {
    std::vector<Word> all(rows.size() * words());
    for (std::size_t index = 0; index < rows.size(); ++index) {
      unpack(packed.subspan((rows[index] - first_row) * bytes, bytes),
             std::span(all).subspan(index * words(), words()));
    }
    return all;
  }
};

/// `block` has a pattern for each of `rows`.
DUALGRAPH_KERNEL Nearest<std::int64_t> nearest_pattern(SignView point, SignView block,
                                                       RowList rows) {
  Nearest<std::int64_t> best{INT64_MAX, -1};
  const Word* target = block.data();
  for (const std::uint64_t row : rows) {
    std::int64_t distance = 0;
#pragma GCC unroll 4
    for (const Word word : point) {
      distance += std::popcount(word ^ *target++);
    }
    if (distance < best.distance) {
      best = {distance, static_cast<std::int64_t>(row)};
    }
  }
  return best;
}

/// A sum of squares below this may have lost digits to underflow.
constexpr double least_safe_square = 1e-280;

struct PointColumns {
  PointColumns(const PointSource& source, RowList rows, std::size_t dimension)
      : values(dimension, rows.size()) {
    for (std::size_t column = 0; column < rows.size(); ++column) {
      source(rows[column], std::span(values.col(column).data(), dimension));
    }
    squares = values.colwise().squaredNorm();
  }

  [[nodiscard]] std::span<const double> operator[](std::size_t column) const {
    return {values.col(column).data(), static_cast<std::size_t>(values.rows())};
  }

  Eigen::MatrixXd values;
  Eigen::RowVectorXd squares;
};

/// This is no DUALGRAPH_KERNEL, because every rank must round alike, whatever its processor.
double euclidean_distance(std::span<const double> left, std::span<const double> right) {
  simd::Doubles sums{};
  std::size_t axis = 0;
  for (; axis + simd::lanes <= left.size(); axis += simd::lanes) {
    const simd::Doubles gaps = simd::load(&left[axis]) - simd::load(&right[axis]);
    sums += gaps * gaps;
  }
  double square = simd::sum(sums);
  for (; axis < left.size(); ++axis) {
    square += (left[axis] - right[axis]) * (left[axis] - right[axis]);
  }
  if (square > least_safe_square && std::isfinite(square)) {
    return std::sqrt(square);
  }
  double distance = 0;
  for (axis = 0; axis < left.size(); ++axis) {
    distance = std::hypot(distance, left[axis] - right[axis]);
  }
  return distance;
}

/// A matrix product gives |p|^2 + |t|^2 - 2 p.t for a block of pairs at once, but cancellation
/// makes that inaccurate for near ones. So it only rules out pairs that cannot win, within an error
/// bound, and the rest are measured directly. The answer is that of measuring every pair directly.
/// `targets` has a column for each of `rows`.
void compare_columns(const PointColumns& points, const PointColumns& targets, RowList rows,
                     std::span<Nearest<double>> nearest) {
  const Eigen::MatrixXd products = targets.values.transpose() * points.values;
  // For the three sums of the estimate and the direct sum, relative to |p|^2 + |t|^2.
  const double slack = 8 * sum_error(points.values.rows() + 4);
  for (std::size_t point = 0; point < nearest.size(); ++point) {
    Nearest<double>& best = nearest[point];
    for (std::size_t target = 0; target < rows.size() && best.distance != 0; ++target) {
      const double squares = points.squares[point] + targets.squares[target];
      const double least =
          squares - 2 * products(target, point) - slack * squares - least_safe_square;
      // NaN, after an overflow, rules nothing out.
      if (best.row >= 0 && least > best.distance * best.distance) {
        continue;
      }
      keep_nearer(best, {euclidean_distance(points[point], targets[target]),
                         static_cast<std::int64_t>(rows[target])});
    }
  }
}

}  // namespace

ClassSearch search_without_classes(std::uint64_t points, std::uint64_t targets) {
  ClassSearch search{std::vector<ClassQuery>(points), std::vector<std::int32_t>(targets)};
  for (std::uint64_t point = 0; point < points; ++point) {
    search.queries[point].point = point;
  }
  return search;
}

std::vector<Nearest<std::int64_t>> nearest_in_hamming(const Job& job, const ClassSearch& search,
                                                      std::size_t bytes,
                                                      std::span<const std::uint8_t> all_points,
                                                      std::span<const std::uint8_t> own_targets) {
  const PackedPatterns points{all_points, bytes, 0};
  const PackedPatterns targets{own_targets, bytes,
                               own_rows(job.ranks(), search.classes.size()).first};
  const std::size_t words = points.words();
  const ScanSizes sizes{.batch_rows = rows_per_block(1 << 22, words * sizeof(Word)),
                        .block_rows = rows_per_block(1 << 17, words * sizeof(Word))};
  const auto load = [&](RowList rows) { return points.words_of(rows); };
  const auto compare = [&](SignView batch, RowList rows, std::span<Nearest<std::int64_t>> best) {
    const std::vector<Word> block = targets.words_of(rows);
    for (std::size_t point = 0; point < best.size(); ++point) {
      keep_nearer(best[point], nearest_pattern(batch.subspan(point * words, words), block, rows));
    }
  };
  return nearest_by_class<std::int64_t>(job, search, {"compared", "pairs of patterns"}, sizes, load,
                                        compare);
}

std::vector<Nearest<double>> nearest_in_euclidean(const Job& job, const ClassSearch& search,
                                                  std::size_t dimension, const PointSource& points,
                                                  const PointSource& targets) {
  const ScanSizes sizes{.batch_rows = rows_per_block(1 << 24, dimension * sizeof(double)),
                        .block_rows = rows_per_block(1 << 22, dimension * sizeof(double))};
  const auto load = [&](RowList rows) { return PointColumns(points, rows, dimension); };
  const auto compare = [&](const PointColumns& batch, RowList rows,
                           std::span<Nearest<double>> best) {
    compare_columns(batch, PointColumns(targets, rows, dimension), rows, best);
  };
  return nearest_by_class<double>(job, search, {"compared", "pairs of points"}, sizes, load,
                                  compare);
}

}  // namespace dualgraph
