#include "jobs/boundary/piece_table.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "dualgraph/error.hpp"
#include "parallel/delivery.hpp"

namespace dualgraph {

void PieceTable::add(RegionId region, const BoundaryPiece& piece) {
  for (auto name = piece.ridges.begin(); name != piece.ridges.end(); name += ridge_words_) {
    named_.insert(named_.end(), name, name + ridge_words_);
    named_.insert(named_.end(), {static_cast<Word>(ranks_.rank()), regions_.size() / 2});
  }
  finder_.ask(piece.beyond, 0);
  regions_.insert(regions_.end(), {region, no_region});
  classes_.insert(classes_.end(), {piece.lower_class, piece.higher_class});
}

void PieceTable::end_round() {
  std::vector<RegionId> beyond;
  finder_.answer(beyond);
  const std::vector<Word> arrived =
      deliver(ranks_, std::exchange(named_, {}), ridge_words_ + 2, [&](SignView record) {
        return boost::hash_range(record.begin(), record.end() - 2) % ranks_.size();
      });
  ranks_.together([&] {
    received_.insert(received_.end(), arrived.begin(), arrived.end());
    for (std::size_t at = regions_.size() - 2 * beyond.size() + 1; const RegionId region : beyond) {
      if (region == no_region) {
        throw InputError("the graph lacks a region; 'verify' tells which");
      }
      regions_[at] = region;
      at += 2;
    }
  });
}

std::vector<Edge> PieceTable::pair_pieces() {
  const std::vector<std::uint64_t> first_pieces = ranks_.gather(own_pieces_.first);
  return ranks_.together([&] {
    const std::vector<Word> records = std::exchange(received_, {});
    const PatternList list(records, ridge_words_ + 2);
    const auto name = [&](std::size_t record) { return list[record].first(ridge_words_); };
    const auto piece = [&](std::size_t record) {
      return first_pieces[list[record][ridge_words_]] + list[record].back();
    };
    std::vector<std::size_t> order = positions(list.size());
    std::ranges::sort(order, precedes, name);
    std::vector<Edge> pairs;
    for (auto one = order.begin(); one != order.end(); ++one) {
      for (auto other = one + 1; other != order.end() && !precedes(name(*one), name(*other));
           ++other) {
        pairs.push_back({piece(*one), piece(*other)});
      }
    }
    return pairs;
  });
}

BoundaryResult::Pieces PieceTable::connect() {
  own_pieces_ = place_rows(ranks_, regions_.size() / 2);
  totals_.count = ranks_.sum(own_pieces_.count);
  const Blocks blocks(ranks_, totals_.count);
  own_block_ = blocks.own();
  pairs_ = sort_edges(ranks_, blocks, pair_pieces());
  totals_.adjoining_pairs = ranks_.sum(pairs_.size());
  components_ = number_components(ranks_, blocks, pairs_);
  totals_.components = ranks_.max(components_.empty() ? 0 : 1 + std::ranges::max(components_));
  return totals_;
}

void PieceTable::lay_out(Schema& root) const {
  root.reserve("pieces/regions", NumberType::uint64, {totals_.count, 2});
  root.reserve("pieces/classes", NumberType::int32, {totals_.count, 2});
  root.reserve("pieces/component", NumberType::uint64, {totals_.count});
  root.reserve("pieces/adjoining", NumberType::uint64, {totals_.adjoining_pairs, 2});
  root["pieces"].set_count("components", totals_.components);
}

void PieceTable::write(ResultWriter& writer) const {
  writer.write("pieces/regions", own_pieces_, regions_);
  writer.write("pieces/classes", own_pieces_, classes_);
  writer.write("pieces/component", own_block_, components_);
  const RowRange rows = place_rows(ranks_, pairs_.size());
  writer.write("pieces/adjoining", rows,
               std::span(pairs_.empty() ? nullptr : pairs_.front().data(), 2 * pairs_.size()));
}

}  // namespace dualgraph
