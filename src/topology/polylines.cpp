// With the output as one more neuron, a region that holds a piece of the boundary falls into two
// halves. Two pieces meet where both their negative and their positive halves share a facet. In
// general position that finds the pieces at the speed of the search, with no linear program.
#include "topology/polylines.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "arrangement/hyperplanes.hpp"
#include "search/visitor.hpp"

namespace dualgraph {
namespace {

struct Segment {
  PlanePoint from;
  PlanePoint to;
};

struct Piece {
  SignVector pattern;
  std::vector<std::size_t> joined;
};

double distance_between(PlanePoint from, PlanePoint to) {
  return std::hypot(to.x - from.x, to.y - from.y);
}

class PieceFinder : public Visitor {
 public:
  explicit PieceFinder(std::size_t output_neuron) : output_(output_neuron) {}

  [[nodiscard]] Needs needs() const override { return {.neighbours = true}; }

  // The negative half of a region comes just before the positive one.
  Next leaf(Region& half) override {
    const SignView pattern = half.pattern();
    SignVector region(pattern.begin(), pattern.end());
    std::set<SignVector> adjacent = adjacent_regions(pattern, half.later_neighbours());
    set_active(region, output_, false);
    if (region == last_region_) {
      std::ranges::set_intersection(adjacent, last_adjacent_, std::back_inserter(later_[region]));
    }
    last_region_ = std::move(region);
    last_adjacent_ = std::move(adjacent);
    return Next::proceed;
  }

  [[nodiscard]] std::vector<Piece> pieces() const {
    std::vector<Piece> found;
    found.reserve(later_.size());
    for (const auto& [pattern, later] : later_) {
      found.push_back({pattern, {}});
    }
    for (std::size_t piece = 0; piece < found.size(); ++piece) {
      for (const SignVector& pattern : later_.at(found[piece].pattern)) {
        const auto other = std::ranges::lower_bound(found, pattern, {}, &Piece::pattern);
        if (other != found.end() && other->pattern == pattern) {
          other->joined.push_back(piece);
          found[piece].joined.push_back(other - found.begin());
        }
      }
    }
    return found;
  }

 private:
  /// The patterns of the later neighbours, with the output's bit cleared.
  [[nodiscard]] std::set<SignVector> adjacent_regions(SignView pattern,
                                                      const Neighbours& neighbours) const {
    std::set<SignVector> regions;
    neighbours.for_each(pattern, [&](SignVector other) {
      set_active(other, output_, false);
      regions.insert(std::move(other));
    });
    return regions;
  }

  std::size_t output_;
  SignVector last_region_;
  std::set<SignVector> last_adjacent_;
  std::map<SignVector, std::vector<SignVector>> later_;
};

/// The output's zero line, clipped to the region and the box.
Segment segment_in(Hyperplanes& hyperplanes, SignView pattern, std::size_t output,
                   const Domain& box) {
  hyperplanes.follow(pattern);
  const auto line = hyperplanes.rounded(output).values;
  const double norm = std::hypot(line[1], line[2]);
  const PlanePoint normal{line[1] / norm, line[2] / norm};
  const PlanePoint origin{-line[0] / norm * normal.x, -line[0] / norm * normal.y};
  double first = -std::numeric_limits<double>::infinity();
  double last = std::numeric_limits<double>::infinity();
  const auto keep_positive = [&](double constant, double x, double y) {
    const double slope = x * normal.y - y * normal.x;
    const double zero = -(constant + x * origin.x + y * origin.y) / slope;
    first = slope > 0 ? std::max(first, zero) : first;
    last = slope < 0 ? std::min(last, zero) : last;
  };
  keep_positive(-box.lower[0], 1, 0);
  keep_positive(box.upper[0], -1, 0);
  keep_positive(-box.lower[1], 0, 1);
  keep_positive(box.upper[1], 0, -1);
  for (std::size_t neuron = 0; neuron < output; ++neuron) {
    const auto row = hyperplanes.rounded(neuron).values;
    const double sign = is_active(pattern, neuron) ? 1 : -1;
    // Where one live neuron feeds all the rest, they are parallel, and slopes are rounding noise.
    if (std::abs(row[1] * normal.y - row[2] * normal.x) > 1e-12 * std::hypot(row[1], row[2])) {
      keep_positive(sign * row[0], sign * row[1], sign * row[2]);
    }
  }
  const auto at = [&](double along) {
    return PlanePoint{std::clamp(origin.x + along * normal.y, box.lower[0], box.upper[0]),
                      std::clamp(origin.y - along * normal.x, box.lower[1], box.upper[1])};
  };
  return {at(first), at(last)};
}

/// The pieces of one component in order, from one of its ends if it has any.
std::vector<std::size_t> follow_chain(std::span<const Piece> pieces, std::size_t start,
                                      std::vector<bool>& is_taken) {
  std::vector<std::size_t> chain{start};
  for (bool goes_on = true; goes_on;) {
    is_taken[chain.back()] = true;
    const auto& joined = pieces[chain.back()].joined;
    const auto next = std::ranges::find_if(joined, [&](std::size_t it) { return !is_taken[it]; });
    goes_on = next != joined.end();
    if (goes_on) {
      chain.push_back(*next);
    }
  }
  return chain;
}

Polyline join_segments(std::vector<Segment> segments, bool is_loop) {
  if (segments.size() > 1 && distance_between(segments[0].from, segments[1].to) <
                                 distance_between(segments[0].to, segments[1].from)) {
    std::ranges::reverse(segments);
  }
  Polyline line{{}, is_loop};
  std::ranges::transform(segments, std::back_inserter(line.corners), &Segment::from);
  line.corners.push_back(is_loop ? segments.front().from : segments.back().to);
  return line;
}

}  // namespace

std::vector<Polyline> decision_polylines(Network network, const Domain& box) {
  assert(network.inputs() == 2 && network.outputs() == 1);
  const std::size_t output = network.bits();
  network.add_rectifier("decision");
  PieceFinder finder(output);
  make_search(network, box)->run(Prefix::root(network.bits()), finder);
  const std::vector<Piece> pieces = finder.pieces();

  const Chart chart = make_input_chart(network, box);
  Hyperplanes hyperplanes(network, chart);
  std::vector<Polyline> lines;
  std::vector<bool> is_taken(pieces.size());
  for (const bool is_loop : {false, true}) {
    for (std::size_t start = 0; start < pieces.size(); ++start) {
      if (is_taken[start] || (!is_loop && pieces[start].joined.size() > 1)) {
        continue;
      }
      std::vector<Segment> segments;
      for (const std::size_t piece : follow_chain(pieces, start, is_taken)) {
        segments.push_back(segment_in(hyperplanes, pieces[piece].pattern, output, box));
      }
      lines.push_back(join_segments(std::move(segments), is_loop));
    }
  }
  return lines;
}

std::vector<PlanePoint> sample_evenly(std::span<const Polyline> lines, std::size_t count) {
  std::vector<Segment> segments;
  std::vector<double> lengths{0};  // up to each segment
  for (const Polyline& line : lines) {
    for (std::size_t corner = 1; corner < line.corners.size(); ++corner) {
      segments.push_back({line.corners[corner - 1], line.corners[corner]});
      lengths.push_back(lengths.back() +
                        distance_between(segments.back().from, segments.back().to));
    }
  }
  std::vector<PlanePoint> points;
  for (std::size_t index = 0, segment = 0; index < count && !segments.empty(); ++index) {
    const double place =
        lengths.back() * (static_cast<double>(index) + 0.5) / static_cast<double>(count);
    while (lengths[segment + 1] < place) {
      ++segment;
    }
    const double length = lengths[segment + 1] - lengths[segment];
    const double share = length > 0 ? (place - lengths[segment]) / length : 0;
    const auto [from, to] = segments[segment];
    points.push_back({std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)});
  }
  return points;
}

}  // namespace dualgraph
