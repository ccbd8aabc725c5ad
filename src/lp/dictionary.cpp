#include "lp/dictionary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <numbers>

#include "lp/fixed_stride.hpp"
#include "lp/ratio_queue.hpp"

namespace dualgraph::lp {
namespace {

/// A smaller entry is taken for the rounding noise of a zero. Rows start at a size of about 1.
constexpr double noise = 0x1p-37;
/// Well above the slack of a combination, and well below its genuine coefficients.
constexpr double tilt = 0x1p-33;

double squared_gain(const double* row, std::size_t stride) {
  simd::Doubles squares{};
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Doubles rates = simd::max(simd::load(row + at), simd::Doubles{});
    squares += rates * rates;
  }
  return simd::sum(squares);
}

/// Negates the values of the coordinates that are measured down from their upper bound.
[[gnu::always_inline]] inline simd::Doubles away_from(simd::Doubles corner, simd::Doubles values) {
  return corner > 0.5 ? -values : values;
}

}  // namespace

void Dictionary::grow(std::size_t rows) {
  entries_.resize((2 * rows + 2) * stride_);
  labels_.resize(stride_ + 2 * rows);
}

/// The slopes of a function in the variables that measure the coordinates, with 0 in column 0.
void Dictionary::get_weights(auto stride, const double* slopes, double* weights) const {
  const double* const from = corner();
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Doubles turned = away_from(simd::load(from + at), simd::load(slopes + at));
    simd::store(weights + at, simd::without(simd::Integers{at == 0 ? -1 : 0, 0, 0, 0}, turned));
  }
}

void Dictionary::add_basic_rows(auto stride, const double* weights, std::size_t end,
                                double* sum) const {
  const auto weight_of = [&](std::size_t index) { return weights[basic(index + 1).column]; };
  add_rows(stride, row(0) + stride, end - 1, weight_of, sum);
}

DUALGRAPH_KERNEL void Dictionary::append(std::span<const double> constraint,
                                         std::size_t searched_rows) {
  with_stride(stride_, [&](auto stride) {
    double* const added = row(rows_);
    double* const weights = added + stride;
    get_weights(stride, constraint.data(), weights);
    simd::Doubles at_corner{};
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      at_corner += simd::load(&constraint[at]) * simd::load(corner() + at);
    }
    const double constant = simd::sum(at_corner) - margin_;
    const auto weight_in = [&](std::size_t column) { return weights[nonbasic(column).column]; };
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      simd::store(added + at, simd::Doubles{at == 0 ? constant : weight_in(at), weight_in(at + 1),
                                            weight_in(at + 2), weight_in(at + 3)});
    }
    add_basic_rows(stride, weights, searched_rows, added);
  });
  basic(rows_) = label_of_row(rows_ - 1);
  ++rows_;
}

void Dictionary::push(std::span<const double> constraint) {
  make_room(rows_ + 1);
  append(constraint, rows_);
}

void Dictionary::reset(const Constraints& constraints, double margin, double bound_share) {
  stride_ = constraints.stride();
  columns_ = constraints.columns();
  margin_ = margin;
  // A corner past one half would pass for an upper bound.
  bound_margin_ = std::min(bound_share * margin, 0.25);
  upper_bounds_ = constraints.upper_bounds();
  has_bounds_ = std::ranges::count(upper_bounds_, 1.0) > 0;
  make_room(constraints.size() + 1);
  rows_ = 1;
  for (std::size_t column = 0; column < stride_; ++column) {
    nonbasic(column) = {static_cast<std::uint32_t>(column), 0};
    corner()[column] = column < columns_ ? bound_margin_ : 0;
    // Irregular costs leave no ties in the ratio test, even for weights of -1, 0 and 1.
    row(0)[column] = 1 + std::fmod(static_cast<double>(column * column) * std::numbers::phi, 1) / 4;
  }
  corner()[0] = 1;
  for (std::size_t index = 0; index < constraints.size(); ++index) {
    append(constraints.row(index), 1);
  }
}

void Dictionary::assign(const Dictionary& other) {
  stride_ = other.stride_;
  columns_ = other.columns_;
  rows_ = other.rows_;
  margin_ = other.margin_;
  bound_margin_ = other.bound_margin_;
  has_bounds_ = other.has_bounds_;
  upper_bounds_ = other.upper_bounds_;
  make_room(rows_);
  std::copy_n(other.entries_.begin(), (rows_ + 1) * stride_, entries_.begin());
  std::copy_n(other.labels_.begin(), stride_ + rows_, labels_.begin());
}

// To reflect a variable is to replace it by `end` minus it.
void Dictionary::reflect_row(auto stride, std::size_t index, double end) {
  double* const entries = row(index);
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    simd::store(entries + at, simd::Doubles{at == 0 ? end : 0, 0, 0, 0} - simd::load(entries + at));
  }
}

void Dictionary::reflect_column(auto stride, std::size_t column, double end) {
  const double* const last = row(rows_ - 1);
  for (double* entries = row(0); entries <= last; entries += stride) {
    const double rate = entries[column];
    entries[0] += end * rate;
    entries[column] = -rate;
  }
}

// To flip a bounded variable is to measure it from its other bound.
void Dictionary::flip_row(auto stride, std::size_t index) {
  reflect_row(stride, index, range());
  corner()[basic(index).column] = 1 - corner()[basic(index).column];
}

void Dictionary::flip_column(auto stride, std::size_t column) {
  reflect_column(stride, column, range());
  corner()[nonbasic(column).column] = 1 - corner()[nonbasic(column).column];
}

DUALGRAPH_KERNEL void Dictionary::reverse_last_row() {
  with_stride(stride_, [&](auto stride) { reflect_row(stride, rows_ - 1, -2 * margin_); });
}

DUALGRAPH_KERNEL void Dictionary::reverse(Label label) {
  const auto labels = std::span(labels_).first(stride_ + rows_);
  const std::size_t place = std::ranges::find(labels, label) - labels.begin();
  assert(place < labels.size());
  const double end = -2 * (label.column == 0 ? margin_ : bound_margin_);
  if (place >= stride_) {
    reflect_row(stride_, place - stride_, end);
  } else {
    reflect_column(stride_, place, end);
    // Another objective serves as well, and this one keeps the dictionary dual feasible.
    row(0)[place] = -row(0)[place];
  }
}

/// The row that is furthest outside its bounds, or 0. It is flipped if it is above them.
template <bool HasBounds>
std::size_t Dictionary::most_violated_row(auto stride) {
  // A value carries its row in its last bits, so that one minimum finds both.
  constexpr std::uint64_t row_bits = 0xFFFFFFFF;
  const auto tagged = [](double value, std::size_t index) {
    return std::bit_cast<double>((std::bit_cast<std::uint64_t>(value) & ~row_bits) | index);
  };
  double worst = tagged(-bound_margin_ / 2, 0);
  const double* entries = row(0);
  for (std::size_t index = 1; index < rows_; ++index) {
    entries += stride;
    const double below_top = upper_bounds_[basic(index).column] - 2 * bound_margin_ - entries[0];
    const double room = HasBounds ? std::min(entries[0], below_top) : entries[0];
    worst = std::min(worst, tagged(room, index));
  }
  const std::size_t leaving = std::bit_cast<std::uint64_t>(worst) & row_bits;
  if (HasBounds && leaving != 0 && row(leaving)[0] > 0) {
    flip_row(stride, leaving);
  }
  return leaving;
}

/// The same for a wide dictionary, where a pivot costs most. There a violation is measured by how
/// far the nonbasic variables would have to move.
std::size_t Dictionary::steepest_row() {
  std::size_t leaving = 0;
  double lowest = -bound_margin_ / 2;
  for (std::size_t index = 1; index < rows_; ++index) {
    if (row(index)[0] > range() && is_bounded(basic(index))) {
      flip_row(stride_, index);
    }
    double value = row(index)[0];
    if (value < -bound_margin_ / 2) {
      value = -1 - value * value / squared_gain(row(index), stride_);
    }
    leaving = value < lowest ? index : leaving;
    lowest = value < lowest ? value : lowest;
  }
  return leaving;
}

/// The long-step ratio test: a variable that cannot mend the row even at its other bound goes
/// there, which costs no pivot. Returns 0 if nothing can mend the row.
std::size_t Dictionary::entering_column(auto stride, std::size_t leaving,
                                        std::span<double> scratch) {
  const double* entries = row(leaving);
  // The constant is negative, so it is never chosen.
  RatioQueue queue(stride, row(0), entries, noise, scratch.data());
  while (true) {
    const std::size_t column = queue.front();
    if (!has_bounds_ || column == 0) {
      return column;
    }
    const double reach = upper_bounds_[nonbasic(column).column] * range();
    if (!(entries[0] + entries[column] * reach < 0)) {
      return column;
    }
    flip_column(stride, column);
    queue.remove(column);
  }
}

/// Pivots in some vectors of columns from `first` on, with their update held in registers.
template <std::size_t Vectors>
void Dictionary::pivot_block(auto stride, std::size_t first, std::size_t leaving,
                             std::size_t entering, double inverse) {
  double* const solved = row(leaving) + first;
  std::array<simd::Integers, Vectors> is_entering;
  std::array<simd::Doubles, Vectors> update;
  for (std::size_t vector = 0; vector < Vectors; ++vector) {
    is_entering[vector] =
        simd::Integers{0, 1, 2, 3} + static_cast<std::int64_t>(vector * simd::lanes) ==
        static_cast<std::int64_t>(entering - first);
    update[vector] = is_entering[vector] ? simd::broadcast(inverse)
                                         : simd::load(solved + vector * simd::lanes) * -inverse;
  }
  const double* const end = row(0) + rows_ * stride;
  for (double* entries = row(0); entries != end; entries += stride) {
    const double factor = entries[entering];
    for (std::size_t vector = 0; vector < Vectors; ++vector) {
      double* const place = entries + first + vector * simd::lanes;
      simd::store(place,
                  simd::without(is_entering[vector], simd::load(place)) + factor * update[vector]);
    }
  }
  for (std::size_t vector = 0; vector < Vectors; ++vector) {
    simd::store(solved + vector * simd::lanes, update[vector]);
  }
}

void Dictionary::pivot(auto stride, std::size_t leaving, std::size_t entering) {
  const double inverse = 1 / row(leaving)[entering];
  if constexpr (is_fixed_stride<decltype(stride)>) {
    pivot_block<decltype(stride)::value / simd::lanes>(stride, 0, leaving, entering, inverse);
  } else {
    constexpr std::size_t block = 4 * simd::lanes;
    // The block that holds the entering column goes last, since every row's factor is in it.
    const std::size_t last = entering / block * block;
    std::size_t first = last;
    do {
      first = first + block < stride ? first + block : 0;
      switch ((stride - first) / simd::lanes) {
        case 1:
          pivot_block<1>(stride, first, leaving, entering, inverse);
          break;
        case 2:
          pivot_block<2>(stride, first, leaving, entering, inverse);
          break;
        case 3:
          pivot_block<3>(stride, first, leaving, entering, inverse);
          break;
        default:
          pivot_block<4>(stride, first, leaving, entering, inverse);
      }
    } while (first != last);
  }
  std::swap(basic(leaving), nonbasic(entering));
}

/// In a box any point will do, so the objective may as well ask for the least change from this
/// vertex, and prefer leaving a face of the box to leaving a constraint. That saves a fifth of the
/// pivots.
void Dictionary::restart_costs(auto stride) {
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Integers columns{nonbasic(at).column, nonbasic(at + 1).column,
                                 nonbasic(at + 2).column, nonbasic(at + 3).column};
    const simd::Doubles costs =
        simd::Doubles{1, 1.03, 1.07, 1.11} + 0.001 * static_cast<double>(at);
    simd::store(row(0) + at, columns != 0 ? costs : 8 * costs);
  }
}

Dictionary::Outcome Dictionary::solve(auto stride, std::span<double> scratch) {
  constexpr bool is_narrow = is_fixed_stride<decltype(stride)>;
  if (is_narrow && has_bounds_) {
    restart_costs(stride);
  }
  // Far more than it takes, unless it cycles or has overflowed.
  const std::size_t most_pivots = 8 * (rows_ + stride);
  for (std::size_t pivots = 0; pivots < most_pivots; ++pivots) {
    std::size_t leaving = 0;
    if constexpr (is_narrow) {
      leaving = has_bounds_ ? most_violated_row<true>(stride) : most_violated_row<false>(stride);
    } else {
      leaving = steepest_row();
    }
    if (leaving == 0) {
      return Outcome::feasible;
    }
    const std::size_t entering = entering_column(stride, leaving, scratch);
    if (entering == 0) {
      certificate_row_ = leaving;
      return Outcome::infeasible;
    }
    pivot(stride, leaving, entering);
  }
  return Outcome::gave_up;
}

DUALGRAPH_KERNEL Dictionary::Outcome Dictionary::solve(std::span<double> scratch) {
  return with_stride(stride_, [&](auto stride) { return solve(stride, scratch); });
}

bool Dictionary::maximise(std::span<const double> objective) {
  certificate_row_ = rows_;
  push(objective);
  const double* gains = row(certificate_row_);
  for (std::size_t steps = 0; steps < 8 * (rows_ + stride_); ++steps) {
    const std::size_t entering = std::max_element(gains + 1, gains + stride_) - gains;
    if (entering >= columns_ || !(gains[entering] > noise)) {
      return true;
    }
    std::size_t leaving = 0;
    double step = is_bounded(nonbasic(entering)) ? range() : infinity;
    for (std::size_t index = 1; index < certificate_row_; ++index) {
      if (row(index)[entering] > 0 && is_bounded(basic(index))) {
        flip_row(stride_, index);
      }
      const double loss = -row(index)[entering];
      if (loss > noise && row(index)[0] < step * loss) {
        step = std::max(row(index)[0], 0.0) / loss;
        leaving = index;
      }
    }
    if (step == infinity) {
      return false;
    }
    leaving == 0 ? flip_column(stride_, entering) : pivot(stride_, leaving, entering);
  }
  return false;
}

DUALGRAPH_KERNEL void Dictionary::get_point(std::span<double> point) const {
  assert(point.size() >= stride_);
  with_stride(stride_, [&](auto stride) {
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      simd::store(&point[at], simd::Doubles{});
    }
    const double* entries = row(0);
    for (std::size_t index = 1; index < rows_; ++index) {
      entries += stride;
      point[basic(index).column] = entries[0];
    }
    get_weights(stride, point.data(), point.data());
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      simd::store(&point[at], simd::load(corner() + at) + simd::load(&point[at]));
    }
  });
}

void Dictionary::read_multipliers(auto stride, const double* entries,
                                  std::span<double> multipliers) const {
  std::fill_n(multipliers.begin(), rows_ - 1, 0.0);
  double unused = 0;
  const auto set = [&](Label label, double multiplier) {
    const std::array places{&unused, multipliers.data() + std::max(label.constraint, 1U) - 1};
    *places[label.constraint != 0 ? 1 : 0] = multiplier;
  };
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Doubles losses = -simd::load(entries + at);
    const simd::Doubles kept = losses > noise ? losses : simd::Doubles{};
    for (std::size_t lane = 0; lane < simd::lanes; ++lane) {
      set(nonbasic(at + lane), kept[lane]);
    }
  }
  set(basic(certificate_row_), 1);
}

DUALGRAPH_KERNEL void Dictionary::get_multipliers(std::span<double> multipliers) const {
  read_multipliers(stride_, row(certificate_row_), multipliers);
}

DUALGRAPH_KERNEL void Dictionary::get_tilted_multipliers(std::span<const double> slopes,
                                                         std::span<double> scratch,
                                                         std::span<double> multipliers) const {
  with_stride(stride_, [&](auto stride) {
    const double* const infeasible = row(certificate_row_);
    double* const tilted = scratch.data();
    double* const weights = tilted + stride;
    simd::Doubles sizes = simd::broadcast(1);
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      simd::store(tilted + at, simd::load(infeasible + at));
      sizes = simd::max(sizes, simd::abs(simd::load(infeasible + at)));
    }
    const double step = tilt * simd::largest(sizes);
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      simd::store(weights + at, step * simd::load(&slopes[at]));
    }
    get_weights(stride, weights, weights);
    add_basic_rows(stride, weights, rows_, tilted);
  });
  read_multipliers(stride_, scratch.data(), multipliers);
}

void Dictionary::get_basis(std::span<ExactConstraint> constraints,
                           std::span<ExactColumn> columns) const {
  for (std::size_t column = 1; column < columns_; ++column) {
    const Label label = nonbasic(column);
    if (label.column != 0) {
      columns[label.column].is_one = is_bounded(label) && corner()[label.column] > 0.5;
    } else {
      constraints[label.constraint - 1].is_tight = true;
    }
  }
  for (std::size_t index = 1; index < rows_; ++index) {
    if (basic(index).column != 0) {
      columns[basic(index).column].is_basic = true;
    }
  }
}

}  // namespace dualgraph::lp
