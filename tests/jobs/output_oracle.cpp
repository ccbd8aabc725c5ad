#include "jobs/output_oracle.hpp"

#include <algorithm>
#include <numeric>

#include "dualgraph/graph_jobs.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {
namespace {

RationalRows joined_rows(RationalRows rows, const RationalRows& more) {
  rows.insert(rows.end(), more.begin(), more.end());
  return rows;
}

RationalRow row_minus(RationalRow row, const RationalRow& other) {
  add_multiple(row, -1, other);
  return row;
}

Piece piece_of(const Problem& problem, const std::string& pattern) {
  const Domain& domain = problem.domain;
  const RationalRegion region(problem, signs_from_text(pattern));
  Piece piece{pattern, region.constraints(), region.outputs()};
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    if (!domain.is_fixed(input)) {
      continue;
    }
    for (RationalRow& wall : piece.walls) {
      wall.emplace(wall.begin() + 1 + input, 0);
    }
    for (RationalRow& output : piece.outputs) {
      output[0] += std::exchange(output[1 + input], 0) * domain.lower[input];
    }
  }
  return piece;
}

/// It is at least 0 where the inequality holds.
RationalRow slack_of(const Inequality& inequality, const RationalRows& outputs) {
  RationalRow slack(outputs.front().size());
  for (const auto& [coefficient, variable, index] : inequality.terms) {
    if (variable == Inequality::Variable::output) {
      add_multiple(slack, -coefficient, outputs[index]);
    } else {
      slack[variable == Inequality::Variable::one ? 0 : 1 + index] -= coefficient;
    }
  }
  return slack;
}

/// Those that are 0 or more, and those that are above 0, where an alternative holds in a domain.
std::pair<RationalRows, RationalRows> slacks_of(const std::vector<Inequality>& alternative,
                                                const Domain& domain, const RationalRows& outputs) {
  std::pair<RationalRows, RationalRows> slacks;
  for (const auto& [normal, offset] : domain.half_spaces) {
    RationalRow excess{-offset};
    excess.insert(excess.end(), normal.begin(), normal.end());
    slacks.first.push_back(times(excess, -1));
  }
  for (const Inequality& inequality : alternative) {
    (inequality.is_strict ? slacks.second : slacks.first).push_back(slack_of(inequality, outputs));
  }
  return slacks;
}

/// The class is the first of the largest scores.
RationalRows scores_of(RationalRows outputs, Winner winner) {
  if (outputs.size() == 1) {
    outputs.insert(outputs.begin(), RationalRow(outputs[0].size()));
  }
  for (RationalRow& row : outputs) {
    row = times(row, winner == Winner::highest ? 1 : -1);
  }
  return outputs;
}

/// The sign of the least eigenvalue of a symmetric matrix, by elimination.
int definiteness_of(RationalRows matrix) {
  int least = 1;
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    const Rational pivot = matrix[row][row];
    if (pivot < 0 || (pivot == 0 && length_in(Norm::one, matrix[row]) > 0)) {
      return -1;
    }
    least = std::min(least, sgn(pivot));
    for (std::size_t below = row + 1; pivot > 0 && below < matrix.size(); ++below) {
      add_multiple(matrix[below], -matrix[below][row] / pivot, matrix[row]);
    }
  }
  return least;
}

}  // namespace

Patterns patterns_in(const Datasets& packed, std::size_t bits) {
  const std::vector<std::uint8_t> bytes = packed.read<std::uint8_t>();
  Patterns patterns(packed.shape(2)[0]);
  SignVector signs(words_for(bits));
  for (std::size_t row = 0; row < patterns.size(); ++row) {
    unpack(std::span(bytes).subspan(row * bytes_for(bits), bytes_for(bits)), signs);
    patterns[row] = to_text(signs, bits);
  }
  return patterns;
}

Patterns patterns_of(const Problem& problem) {
  const Datasets graph = build(problem, {.edges = EdgeMode::none}, {.threads = 1}).datasets;
  return patterns_in(graph["regions/nsv"], problem.network.bits());
}

bool Piece::meets(const Property& property) const {
  return std::ranges::any_of(property.cases, [&](const Property::Case& each) {
    return std::ranges::any_of(each.alternatives, [&](const auto& alternative) {
      const auto [closed, strict] = slacks_of(alternative, each.domain, outputs);
      return are_solvable(joined_rows(closed, walls), strict, box_of(each.domain));
    });
  });
}

int Piece::compare_slope(Norm norm, const Rational& bound) const {
  RationalPoint sums(norm == Norm::one ? outputs[0].size() : outputs.size());
  RationalRows room(outputs.size());  // bound^2 I - J J^T
  for (std::size_t row = 0; row < outputs.size(); ++row) {
    for (std::size_t column = 1; column < outputs[row].size(); ++column) {
      sums[norm == Norm::one ? column : row] += abs(outputs[row][column]);
    }
    for (const RationalRow& other : outputs) {
      room[row].emplace_back(-std::inner_product(other.begin() + 1, other.end(),
                                                 outputs[row].begin() + 1, Rational(0)));
    }
    room[row][row] += bound * bound;
  }
  return norm == Norm::two ? -definiteness_of(room) : sgn(std::ranges::max(sums) - bound);
}

OutputOracle::OutputOracle(const Problem& problem, const Patterns& patterns) : problem_(problem) {
  for (const std::string& pattern : patterns) {
    pieces_.push_back(piece_of(problem, pattern));
  }
}

std::optional<RationalPoint> OutputOracle::outputs_at(const RationalPoint& point) const {
  const auto holder = std::ranges::find_if(
      pieces_, [&](const Piece& piece) { return are_met_at(piece.walls, point); });
  if (holder == pieces_.end()) {
    return std::nullopt;
  }
  RationalPoint values;
  for (const RationalRow& output : holder->outputs) {
    values.push_back(value_at(output, point));
  }
  return values;
}

std::size_t OutputOracle::class_at(const RationalPoint& point, Winner winner) const {
  const RationalPoint values = outputs_at(point).value();
  RationalRows constants;
  for (const Rational& value : values) {
    constants.emplace_back(1, value);
  }
  const RationalRows scores = scores_of(constants, winner);
  return std::ranges::max_element(scores) - scores.begin();
}

// With the point as its walls, a piece is that point.
bool OutputOracle::is_met_at(const Property& property, const RationalPoint& point) const {
  const std::optional<RationalPoint> values = outputs_at(point);
  if (!values) {
    return false;
  }
  Piece spot;
  for (std::size_t input = 0; input < point.size(); ++input) {
    RationalRow offset(1 + point.size());
    offset[0] = -point[input];
    offset[1 + input] = 1;
    spot.walls.insert(spot.walls.end(), {offset, times(offset, -1)});
  }
  for (const Rational& value : *values) {
    spot.outputs.emplace_back(1 + point.size())[0] = value;
  }
  return spot.meets(property);
}

Patterns OutputOracle::regions_meeting(const Property& property) const {
  Patterns patterns;
  for (const Piece& piece : pieces_) {
    if (piece.meets(property)) {
      patterns.push_back(piece.pattern);
    }
  }
  return patterns;
}

std::optional<Rational> OutputOracle::highest(std::size_t output, int sign) const {
  RationalPoint maxima;
  for (const Piece& piece : pieces_) {
    const RationalOptimum optimum =
        maximum_of(times(piece.outputs[output], sign), piece.walls, box_of(problem_.domain));
    if (optimum.status != lp::Status::optimal) {
      return std::nullopt;
    }
    maxima.push_back(optimum.value);
  }
  return std::ranges::max(maxima);
}

std::vector<ClassPart> OutputOracle::parts(Winner winner) const {
  std::vector<ClassPart> found;
  for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
    const RationalRows scores = scores_of(pieces_[piece].outputs, winner);
    for (std::size_t first = 0; first < scores.size(); ++first) {
      RationalRows walls = pieces_[piece].walls;
      for (std::size_t rival = 0; rival < scores.size(); ++rival) {
        // The lead over an equal rival is 0, which leaves no interior. Only an earlier one has it.
        if (rival < first || scores[rival] != scores[first]) {
          walls.push_back(row_minus(scores[first], scores[rival]));
        }
      }
      if (are_solvable({}, walls, box_of(problem_.domain))) {
        found.push_back({piece, first, walls});
      }
    }
  }
  return found;
}

OutputOracle OutputOracle::minus(const OutputOracle& other) const {
  OutputOracle difference(problem_, {});
  for (const Piece& own : pieces_) {
    for (const Piece& theirs : other.pieces_) {
      Piece both{own.pattern + theirs.pattern, joined_rows(own.walls, theirs.walls), {}};
      std::ranges::transform(own.outputs, theirs.outputs, std::back_inserter(both.outputs),
                             row_minus);
      if (are_solvable(both.walls, {}, box_of(problem_.domain))) {
        difference.pieces_.push_back(std::move(both));
      }
    }
  }
  return difference;
}

}  // namespace dualgraph::testing
