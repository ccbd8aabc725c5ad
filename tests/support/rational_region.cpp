#include "support/rational_region.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "verify/strict_system.hpp"

namespace dualgraph::testing {
namespace {

RationalRow side_of(std::size_t inputs, std::size_t input, int sign, const Rational& bound) {
  RationalRow row(1 + inputs);
  row[0] = -sign * bound;
  row[1 + input] = sign;
  return row;
}

RationalRows rows_of(const Affine& affine, const std::vector<RationalRows>& nodes) {
  RationalRows rows;
  for (const double bias : affine.bias) {
    rows.emplace_back(nodes[0][0].size())[0] = bias;
  }
  for (const Term& term : affine.terms) {
    for_each_entry(term.map, [&](std::size_t row, std::size_t column, std::size_t index) {
      add_multiple(rows[row], weights_of(term.map)[index], nodes[term.source][column]);
    });
  }
  for (std::size_t row = 0; row < affine.divisors.size(); ++row) {
    rows[row] = times(rows[row], 1 / Rational(affine.divisors[row]));
  }
  return rows;
}

std::vector<Rational>::const_iterator first_slope(const RationalRow& row) {
  return std::find_if(row.begin() + 1, row.end(), [](const Rational& slope) { return slope != 0; });
}

bool are_positive_somewhere(const RationalRows& rows) {
  std::vector<verification::Form> forms;
  for (const RationalRow& row : rows) {
    forms.push_back(Fractions::of(row).numerators);
  }
  const std::vector ranges(rows.front().size() - 1, verification::Range::free);
  return verification::StrictSystem(ranges, std::move(forms)).is_solvable();
}

bool reach_past(RationalRows rows, const RationalRow& constraint) {
  rows.push_back(times(constraint, -1));
  return are_positive_somewhere(rows);
}

/// Lasserre, "An analytical expression and an algorithm for the volume of a convex polyhedron in
/// R^n", 1983: the sum of the pyramids from the origin, each face seen along an axis.
Rational lasserre_volume(const RationalRows& rows, std::size_t dimension) {
  std::map<RationalRow, Rational> tightest;
  for (RationalRow row : rows) {
    if (const auto slope = first_slope(row); slope != row.end()) {
      row = times(row, 1 / abs(*slope));
      const Rational constant = std::exchange(row[0], 0);
      Rational& least = tightest.emplace(row, constant).first->second;
      least = std::min(least, constant);
    } else if (row[0] < 0) {
      return 0;
    }
  }
  if (dimension == 0) {
    return 1;
  }
  RationalRows distinct;
  for (const auto& [slopes, constant] : tightest) {
    distinct.emplace_back(slopes)[0] = constant;
  }
  Rational sum = 0;
  for (const RationalRow& face : distinct) {
    const auto axis = first_slope(face) - face.begin();
    RationalRows on_face = distinct;
    for (RationalRow& row : on_face) {
      add_multiple(row, -row[axis] / face[axis], face);
      row.erase(row.begin() + axis);
    }
    sum += face[0] * lasserre_volume(on_face, dimension - 1);
  }
  return sum / dimension;
}

}  // namespace

RationalRow times(RationalRow row, const Rational& factor) {
  for (Rational& entry : row) {
    entry *= factor;
  }
  return row;
}

void add_multiple(RationalRow& sum, const Rational& factor, const RationalRow& row) {
  for (std::size_t column = 0; factor != 0 && column < sum.size(); ++column) {
    sum[column] += factor * row[column];
  }
}

Rational length_of_slopes(const RationalRow& row) {
  Rational squares = 0;
  for (std::size_t column = 1; column < row.size(); ++column) {
    squares += row[column] * row[column];
  }
  const Integer root = sqrt(Integer(squares.get_num() * squares.get_den()) << 200);
  return Rational(root) / Integer(squares.get_den() << 100);
}

RationalRegion::RationalRegion(const Problem& problem, SignView pattern) : domain_(problem.domain) {
  const std::size_t inputs = domain_.inputs();
  std::vector<RationalRows> nodes(1);
  for (std::size_t input = 0; input < inputs; ++input) {
    nodes[0].push_back(side_of(inputs, input, 1, 0));
    for (const auto& [sign, bound] :
         {std::pair{1, domain_.lower[input]}, {-1, domain_.upper[input]}}) {
      if (std::isfinite(bound)) {
        add_constraint(side_of(inputs, input, sign, bound));
      }
    }
  }
  for (const HalfSpace& half : domain_.half_spaces) {
    RationalRow excess{-half.offset};
    excess.insert(excess.end(), half.normal.begin(), half.normal.end());
    add_constraint(times(excess, -1));
  }
  for (const Node& node : problem.network.nodes().subspan(1)) {
    if (const auto* affine = std::get_if<Affine>(&node.operation)) {
      nodes.push_back(rows_of(*affine, nodes));
      continue;
    }
    if (const auto* extremum = std::get_if<Extremum>(&node.operation)) {
      nodes.push_back(add_windows(*extremum, nodes[extremum->source], pattern));
      continue;
    }
    const auto& rectifier = std::get<Rectifier>(node.operation);
    RationalRows rows = nodes[rectifier.source];
    for (std::size_t unit = 0; unit < rows.size(); ++unit) {
      const bool active = is_active(pattern, neurons_.size());
      add_constraint(neurons_.emplace_back(times(rows[unit], active ? 1 : -1)));
      rows[unit] = times(rows[unit], active ? 1 : rectifier.slopes[unit]);
    }
    nodes.push_back(std::move(rows));
  }
  outputs_ = nodes.back();
}

RationalRows RationalRegion::add_windows(const Extremum& extremum, const RationalRows& source,
                                         SignView pattern) {
  RationalRows rows;
  for (std::size_t unit = 0; unit + 1 < extremum.window_starts.size(); ++unit) {
    const std::size_t first = extremum.window_starts[unit];
    const std::size_t end = extremum.window_starts[unit + 1];
    std::size_t winner = first;
    while (winner + 1 < end && is_active(pattern, neurons_.size() + winner - first)) {
      ++winner;
    }
    rows.push_back(source[extremum.members[winner]]);
    for (std::size_t rival = first; rival < end; ++rival) {
      if (rival != winner) {
        RationalRow lead = rows.back();
        add_multiple(lead, -1, source[extremum.members[rival]]);
        add_constraint(
            neurons_.emplace_back(times(lead, extremum.kind == Extremum::Kind::min ? -1 : 1)));
      }
    }
  }
  return rows;
}

RationalRow RationalRegion::on_varying(const RationalRow& row) const {
  RationalRow shorter{row[0]};
  for (std::size_t input = 0; input < domain_.inputs(); ++input) {
    if (domain_.is_fixed(input)) {
      shorter[0] += row[1 + input] * domain_.lower[input];
    } else {
      shorter.push_back(row[1 + input]);
    }
  }
  return shorter;
}

void RationalRegion::add_constraint(const RationalRow& row) {
  if (const RationalRow constraint = on_varying(row); first_slope(constraint) != constraint.end()) {
    constraints_.push_back(constraint);
  }
}

bool RationalRegion::has_facets(const RationalRows& rows) const {
  RationalRows facets;
  for (const RationalRow& row : rows) {
    facets.push_back(on_varying(row));
  }
  for (std::size_t facet = 0; facet < facets.size(); ++facet) {
    RationalRows others = facets;
    others.erase(others.begin() + facet);
    if (!reach_past(others, facets[facet]) ||
        std::ranges::count(constraints_, facets[facet]) == 0) {
      return false;
    }
  }
  return std::ranges::none_of(
      constraints_, [&](const RationalRow& constraint) { return reach_past(facets, constraint); });
}

// An unbounded region has a direction that no constraint opposes. Unless that is along all of them,
// which a lack of rank shows, their sum rises along it without end.
bool RationalRegion::is_bounded() const {
  const std::size_t dimension = domain_.dimension();
  RationalRows reduced = constraints_;
  for (std::size_t column = 1; column <= dimension; ++column) {
    const auto found =
        std::ranges::find_if(reduced, [&](const RationalRow& row) { return row[column] != 0; });
    if (found == reduced.end()) {
      return false;
    }
    const RationalRow pivot = times(*found, 1 / (*found)[column]);
    for (RationalRow& row : reduced) {
      add_multiple(row, -row[column], pivot);
    }
  }
  RationalRow sum(1 + dimension);
  std::size_t bits = 0;
  for (const RationalRow& constraint : constraints_) {
    const std::vector<Integer> whole = Fractions::of(constraint).numerators;
    add_multiple(sum, -1, {whole.begin(), whole.end()});
    bits = std::max(bits, bit_length(*std::ranges::max_element(whole, {}, bit_length)));
  }
  // More than the sum can be at a vertex, by Cramer's rule.
  sum[0] += Integer(1) << (dimension + 1) * (bits + 16);
  return dimension == 0 || !reach_past(constraints_, sum);
}

bool RationalRegion::holds_some_ball(const Rational& radius) const {
  RationalRows rows = constraints_;
  for (RationalRow& row : rows) {
    row[0] -= radius * length_of_slopes(row);
  }
  return rows.empty() || are_positive_somewhere(rows);
}

bool RationalRegion::exceeds(RationalRow function, const Rational& level) const {
  function[0] -= level;
  RationalRows rows = constraints_;
  rows.push_back(on_varying(function));
  return are_positive_somewhere(rows);
}

Rational RationalRegion::depth_of(const std::vector<double>& point) const {
  std::vector<Rational> distances;
  for (const RationalRow& constraint : constraints_) {
    Rational value = constraint[0];
    for (std::size_t column = 1; const std::size_t input : domain_.varying_inputs()) {
      value += constraint[column++] * point[input];
    }
    distances.emplace_back(value / length_of_slopes(constraint));
  }
  return std::ranges::min(distances);
}

Rational RationalRegion::volume() const {
  RationalRows facets = constraints_;
  for (std::size_t row = facets.size(); row-- > 0;) {
    RationalRows others = facets;
    others.erase(others.begin() + row);
    if (!reach_past(others, facets[row])) {
      facets = others;
    }
  }
  return lasserre_volume(facets, domain_.dimension());
}

}  // namespace dualgraph::testing
