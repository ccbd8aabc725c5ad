#include "search/pruning/class_screen.hpp"

#include <algorithm>
#include <cmath>

#include "core/rounded_arithmetic.hpp"

namespace dualgraph {
namespace {

/// Bounds are taken again once a cell has shrunk to this fraction of its width at the last attempt.
constexpr double due_shrinkage = 0.6;
/// With fewer neurons that cut it, a cell's regions are found faster than bounds.
constexpr double least_unstable = 10;
/// An attempt needs a credit of 1, and a failure uses that up. Successes and visited cells earn
/// credit, so bounds that keep failing are taken on few cells.
constexpr double first_credit = 1000;
constexpr double credit_of_success = 2;
constexpr double credit_of_cell = 1.0 / 256;

/// For each node but the input, whether all later ones see the earlier ones only through it.
std::vector<bool> find_cut_nodes(const Network& network) {
  std::vector<bool> is_cut(network.nodes().size());
  for (std::size_t node = is_cut.size() - 1, earliest_used = node; node > 0; --node) {
    is_cut[node] = earliest_used >= node;
    for (const std::size_t source : network.nodes()[node].sources()) {
      earliest_used = std::min(earliest_used, source);
    }
  }
  return is_cut;
}

/// The sum of the sides of the box around some points.
double width_of(std::span<const Rounded> points, std::size_t dimension) {
  double width = 0;
  for (std::size_t axis = 0; !points.empty() && axis < dimension; ++axis) {
    lp::Bounds range{points[axis].value, points[axis].value};
    for (std::size_t at = axis; at < points.size(); at += dimension) {
      range = {std::min(range.lower, points[at].value), std::max(range.upper, points[at].value)};
    }
    width += range.upper - range.lower;
  }
  return width;
}

bool is_positive_at_all(std::span<const Rounded> function, std::span<const Rounded> points) {
  for (auto coordinate = points.begin(); coordinate != points.end();) {
    Rounded value = function.front();
    for (const Rounded slope : function.subspan(1)) {
      value += slope * *coordinate++;
    }
    if (value.is_positive() != true) {
      return false;
    }
  }
  return true;
}

}  // namespace

ClassScreen::ClassScreen(const Classifier& classifier)
    : classifier_(classifier),
      has_box_(has_finite_box(classifier.domain())),
      is_cut_node_(find_cut_nodes(classifier.network())),
      bounds_(classifier.network()),
      credit_(first_credit) {}

/// Returns false if no bounds can be had.
bool ClassScreen::find_leads() {
  const std::size_t node = classifier_.network().layers().back().source;
  if (!bounds_.relax_through(node)) {
    return false;
  }
  const SymbolicRows& scores = bounds_.rows(node);
  std::vector<std::size_t> classes = positions(scores.size());
  std::ranges::partial_sort(classes, classes.begin() + 2, std::greater(), [&](std::size_t of) {
    const auto [lower, upper] = scores.range(of);
    return lower + upper;
  });
  leads_.reset(2 * (scores.size() - 1), bounds_.symbols().columns());
  for (std::size_t row = 0; const std::size_t leader : std::span(classes).first(2)) {
    for (const std::size_t rival : classes) {
      if (rival != leader) {
        leads_.add(row, 1, scores, leader);
        leads_.add(row++, -1, scores, rival);
      }
    }
  }
  return leads_.seal(bounds_.rounding());
}

bool ClassScreen::has_one_leader() {
  std::vector<Symbols::Enclosure> leads;
  leads.reserve(leads_.size());
  for (std::size_t row = 0; row < leads_.size(); ++row) {
    leads.push_back({row, leads_.range(row)});
  }
  bounds_.narrow(leads_, leads);
  const auto is_ahead = [](const Symbols::Enclosure& lead) { return lead.range.lower > 0; };
  const auto middle = leads.begin() + std::ssize(leads) / 2;
  return std::all_of(leads.begin(), middle, is_ahead) || std::all_of(middle, leads.end(), is_ahead);
}

bool ClassScreen::has_one_leader(std::span<const Rounded> floors) const {
  const auto are_positive = [&](std::span<const Rounded> rest) {
    while (!rest.empty() && is_positive_at_all(rest.first(1 + dimension_), vertices_)) {
      rest = rest.subspan(1 + dimension_);
    }
    return rest.empty();
  };
  const std::size_t half = floors.size() / 2;
  return half > 0 && !vertices_.empty() &&
         (are_positive(floors.first(half)) || are_positive(floors.last(half)));
}

bool ClassScreen::clears_domain() {
  if (has_box_) {
    bounds_.start(classifier_.domain(), {});
  }
  return has_box_ && find_leads() && has_one_leader();
}

/// The search already has the current layer's functions, which mostly spares the layers before.
void ClassScreen::start_from_vertices(CellView& cell, std::span<const lp::Bounds> known) {
  const Crossing& crossing = cell.searched_cell().crossing();
  bounds_.start(vertices_, dimension_, {cell.pattern(), cell.decided(), {}, known});
  const std::size_t layer = cell.network().layer_of(cell.decided());
  if (const std::size_t source = cell.network().layers()[layer].source; is_cut_node_[source]) {
    bounds_.assume(source, crossing.hyperplanes().rounded_source(layer));
    return;
  }
  for (const auto& [root, rows] : crossing.chart().roots) {
    bounds_.assume(root, crossing.hyperplanes().rounded_root(root));
  }
}

void ClassScreen::take_bounds(CellView& cell, std::span<const lp::Bounds> known, Attempt& attempt) {
  if (vertices_.empty()) {
    bounds_.start(classifier_.domain(), {cell.pattern(), cell.decided(), cell.walls(), known});
  } else {
    start_from_vertices(cell, known);
  }
  if (!find_leads()) {
    attempt.unstable = cell.network().bits() - cell.decided();
    return;
  }
  attempt.unstable = bounds_.symbols().rectifiers();
  attempt.ranges.assign(bounds_.ranges().begin(), bounds_.ranges().end());
  if (!vertices_.empty()) {
    attempt.floors = bounds_.floors(leads_);
  }
  attempt.has_cleared = vertices_.empty() ? has_one_leader() : has_one_leader(attempt.floors);
}

/// The neurons that cut a cell are about in proportion to its width.
bool ClassScreen::is_due(const Attempt& next, const Attempt& last) {
  constexpr double shrinkage_by_wall = 0.85;
  const double part = next.width > 0 && last.width > 0
                          ? next.width / last.width
                          : std::pow(shrinkage_by_wall, next.walls - last.walls);
  return part <= due_shrinkage && part * static_cast<double>(last.unstable) >= least_unstable;
}

bool ClassScreen::clears(CellView& cell) {
  const auto is_around = [&](const Prefix& other) {
    return other.length <= std::min(cell.decided(), first_difference(other.signs, cell.pattern()));
  };
  while (!path_.empty() && !is_around(path_.back().cell)) {
    path_.pop_back();
  }
  const Attempt* const last = path_.empty() ? nullptr : &path_.back();
  if (last != nullptr && last->has_cleared) {
    return true;
  }
  if (cell.decided() >= classifier_.region_bits()) {
    return false;
  }
  dimension_ = cell.searched_cell().crossing().chart().dimension();
  vertices_.clear();
  if (!cell.searched_cell().list_vertices(vertices_)) {
    vertices_.clear();
  }
  Attempt next{.cell = {},
               .has_cleared = last != nullptr && has_one_leader(last->floors),
               .width = width_of(vertices_, dimension_),
               .walls = cell.walls().size()};
  credit_ += credit_of_cell;
  if (!next.has_cleared) {
    if ((!has_box_ && vertices_.empty()) || credit_ < 1 ||
        (last != nullptr && !is_due(next, *last))) {
      return false;
    }
    take_bounds(cell, last != nullptr ? last->ranges : std::span<const lp::Bounds>(), next);
  }
  credit_ += next.has_cleared ? credit_of_success : -1;
  next.cell = Prefix::of(cell.pattern(), cell.decided());
  return path_.emplace_back(std::move(next)).has_cleared;
}

}  // namespace dualgraph
