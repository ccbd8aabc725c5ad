#include "jobs/expressivity/diagram_space.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "jobs/expressivity/kinds.hpp"

namespace dualgraph {
namespace {

/// Kinds are shared out in blocks of this many, whatever the number of ranks, so that sums are
/// taken in one order.
constexpr std::size_t block_kinds = 16;

/// The distances between two blocks.
struct MatrixTile {
  std::size_t first_row = 0;
  std::size_t first_column = 0;
  std::array<std::array<double, block_kinds>, block_kinds> distances{};
};

std::size_t blocks_for(std::size_t kinds) {
  return (kinds + block_kinds - 1) / block_kinds;
}

RowRange kinds_of_rank(std::size_t kinds, int rank, int ranks) {
  const RowRange blocks = part_of_rows(blocks_for(kinds), rank, ranks);
  const std::size_t first = std::min(kinds, blocks.first * block_kinds);
  return {first, std::min(kinds - first, blocks.count * block_kinds)};
}

/// Calls `visit(row, column, distance)` for the entries that lie below the diagonal.
template <class Visit>
void for_each_entry(MatrixTile& tile, std::size_t kinds, const Visit& visit) {
  for (std::size_t down = 0; down < std::min(block_kinds, kinds - tile.first_row); ++down) {
    const std::size_t row = tile.first_row + down;
    for (std::size_t across = 0; across < std::min(block_kinds, row - tile.first_column);
         ++across) {
      visit(row, tile.first_column + across, tile.distances[down][across]);
    }
  }
}

std::vector<MatrixTile> measure_tiles(const Job& job, std::span<const Diagram> kinds, Order order) {
  std::vector<std::pair<std::size_t, std::size_t>> corners;
  for (std::size_t row = 0; row < kinds.size(); row += block_kinds) {
    for (std::size_t column = 0; column <= row; column += block_kinds) {
      corners.emplace_back(row, column);
    }
  }
  std::vector<MatrixTile> tiles;
  for_each_stolen(job, {0, corners.size()}, {"measured", "blocks of distances"},
                  [&](std::uint64_t index) {
                    tiles.push_back({corners[index].first, corners[index].second});
                    for_each_entry(tiles.back(), kinds.size(),
                                   [&](std::size_t row, std::size_t column, double& distance) {
                                     distance = wasserstein(kinds[row], kinds[column], order);
                                   });
                  });
  return tiles;
}

/// A tile goes to the owners of its rows and of its columns.
Parcels<MatrixTile> tiles_by_owner(std::span<const MatrixTile> tiles, std::size_t kinds,
                                   int ranks) {
  Parcels<MatrixTile> parcels;
  for (int rank = 0; rank < ranks; ++rank) {
    const RowRange theirs = kinds_of_rank(kinds, rank, ranks);
    const std::size_t before = parcels.items.size();
    std::ranges::copy_if(tiles, std::back_inserter(parcels.items), [&](const MatrixTile& tile) {
      return theirs.holds(tile.first_row) || theirs.holds(tile.first_column);
    });
    parcels.counts.push_back(parcels.items.size() - before);
  }
  return parcels;
}

}  // namespace

DiagramSpace::DiagramSpace(const Job& job, const Study& study, const Samples& own,
                           Diagram NetworkSample::* dimension)
    : ranks_(job.ranks()), kind_of_(study.sampling.samples) {
  const std::vector<Diagram> kinds = find_kinds(ranks_, own, dimension, kind_of_);
  kinds_ = kinds.size();
  own_kinds_ = kinds_of_rank(kinds_, ranks_.rank(), ranks_.size());
  measure(job, kinds, study.order);
}

void DiagramSpace::measure(const Job& job, std::span<const Diagram> kinds, Order order) {
  Parcels<MatrixTile> received;
  {
    std::vector<MatrixTile> tiles = measure_tiles(job, kinds, order);
    ranks_.exchange(ranks_.together([&] {
      return tiles_by_owner(std::exchange(tiles, {}), kinds_, ranks_.size());
    }),
                    received);
  }
  ranks_.together([&] { distances_.resize(own_kinds_.count * kinds_); });
  const auto keep = [&](std::size_t from, std::size_t to, double distance) {
    if (own_kinds_.holds(from)) {
      distances_[(from - own_kinds_.first) * kinds_ + to] = distance;
    }
  };
  for (MatrixTile& tile : received.items) {
    for_each_entry(tile, kinds_, [&](std::size_t one, std::size_t other, double distance) {
      keep(one, other, distance);
      keep(other, one, distance);
    });
  }
}

std::vector<SpreadCurve> DiagramSpace::spreads(std::span<const std::vector<bool>> sets,
                                               std::uint64_t seed) const {
  const Spread spread(kind_of_, sets, seed);
  const std::size_t size = spread.sum_size();
  std::vector<double> by_block(blocks_for(own_kinds_.count) * size);
  for (std::size_t done = 0; done < own_kinds_.count; ++done) {
    const std::size_t kind = own_kinds_.first + done;
    spread.add_kind(kind, row(kind), std::span(by_block).subspan(done / block_kinds * size, size));
  }
  std::vector<double> sums(size);
  for (std::size_t at = 0; const double term : ranks_.concatenate<double>(by_block).items) {
    sums[at++ % size] += term;
  }
  return spread.curves(sums);
}

void DiagramSpace::write_matrix(ResultWriter& writer, const std::string& dataset) const {
  constexpr std::size_t rows_per_round = 256;
  for (std::size_t sample = 0; ranks_.max(kind_of_.size() - sample) > 0;) {
    std::vector<RowRange> ranges;
    std::vector<double> rows;
    for (; sample < kind_of_.size() && rows.size() < rows_per_round * kind_of_.size(); ++sample) {
      if (own_kinds_.holds(kind_of_[sample])) {
        append_range(ranges, {sample, 1});
        std::ranges::transform(kind_of_, std::back_inserter(rows),
                               [from = row(kind_of_[sample])](std::size_t to) { return from[to]; });
      }
    }
    writer.write(dataset, ranges, rows);
  }
}

}  // namespace dualgraph
