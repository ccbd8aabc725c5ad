#include "arrangement/expansion_maps.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "arrangement/rounded_term.hpp"

namespace dualgraph {

using simd::Doubles;
using simd::lanes;

namespace {

/// left * right + addend, rounded once on every processor.
[[gnu::always_inline]] inline Doubles fused(double left, Doubles right, Doubles addend) {
  return Doubles{std::fma(left, right[0], addend[0]), std::fma(left, right[1], addend[1]),
                 std::fma(left, right[2], addend[2]), std::fma(left, right[3], addend[3])};
}

std::size_t longest_row(const LinearMap& map) {
  std::vector<std::size_t> lengths(rows_of(map));
  for_each_entry(
      map, [&](std::size_t row, std::size_t /*column*/, std::size_t /*index*/) { ++lengths[row]; });
  return std::ranges::max(lengths);
}

/// Adds a term to a sum that is larger, and returns what rounding left out: Dekker's FastTwoSum.
[[gnu::always_inline]] inline Doubles add_with_remainder(Doubles& sum, Doubles term) {
  const Doubles before = sum;
  sum += term;
  return term - (sum - before);
}

}  // namespace

/// One vector of columns of (bias + the operands times their weights) / divisor, given out limb by
/// limb. The limbs given out, the terms and the operands' unread limbs always add up to the whole.
/// Only underflow breaks that, by far less than `error_floor`. After an overflow some limb is not
/// finite, so `round` gives no finite error.
class ExpansionMaps::Sum {
 public:
  Sum(std::span<const Operand> operands, std::size_t stride, std::size_t at, double* memory)
      : operands_(operands), stride_(stride), at_(at), terms_(memory) {}

  [[gnu::always_inline]] void add(Doubles term) { simd::store(terms_ + count_++ * lanes, term); }

  /// Splits off a limb without any error.
  [[gnu::always_inline]] Doubles next_limb(double divisor) {
    const Doubles offset = offset_for_limb();
    Doubles sum = add_terms(offset);
    for (const Operand& operand : operands_) {
      // A plain product could be fused into the sum, and then be another number there.
      const Doubles product = fused(operand.weight, limb(operand, next_), Doubles{});
      add(add_with_remainder(sum, product));
      add(fused(operand.weight, limb(operand, next_), -product));
    }
    ++next_;
    return quotient(sum - offset, divisor);
  }

  /// Stores the last two limbs, and the error after them. The last limb is an ordinary sum of
  /// products. One of them is what each product of the limb before leaves of the running sum, which
  /// is at most 2^-52 of the offset. Limbs that the operands have beyond these count as error.
  [[gnu::always_inline]] simd::Integers finish(double divisor, simd::Integers is_inexact,
                                               double* to) {
    const Doubles offset = offset_for_limb();
    Doubles sum = add_terms(offset);
    Doubles remainders{};
    Doubles last{};
    Doubles size{};
    Doubles error{};
    std::size_t products = 2 * operands_.size();
    for (const Operand& operand : operands_) {
      const Doubles before = sum;
      sum = fused(operand.weight, limb(operand, next_), sum);
      remainders += fused(operand.weight, limb(operand, next_), before - sum);
      last += operand.weight * limb(operand, next_ + 1);
      size += operand.magnitude * simd::abs(limb(operand, next_ + 1));
      error += operand.magnitude * limb(operand, operand.limbs);
      for (std::size_t further = next_ + 2; further < operand.limbs; ++further, ++products) {
        error += operand.magnitude * simd::abs(limb(operand, further));
      }
    }
    simd::store(to, quotient(sum - offset, divisor));
    last += remainders;
    size += static_cast<double>(operands_.size()) * 0x1p-52 * offset;
    for (std::size_t index = 0; index < count_; ++index) {
      last += term(index);
      size += simd::abs(term(index));
    }
    is_inexact |= error != 0;
    error = widened(size, error, sum_error(products + count_), is_inexact);
    if (divisor != 1) {
      last /= divisor;
      error = widened(last, error / std::abs(divisor), sum_error(1), is_inexact);
    }
    simd::store(to + stride_, last);
    simd::store(to + 2 * stride_, error);
    return is_inexact;
  }

 private:
  [[nodiscard, gnu::always_inline]] Doubles term(std::size_t index) const {
    return simd::load(terms_ + index * lanes);
  }

  [[nodiscard, gnu::always_inline]] Doubles limb(const Operand& operand, std::size_t index) const {
    return simd::load(operand.numbers + index * stride_ + at_);
  }

  /// Four times the size of all that goes into the next limb. A running sum that starts there stays
  /// within a third of it. So it is larger than any term, and by Sterbenz's lemma the difference of
  /// two of its values is exact.
  [[nodiscard, gnu::always_inline]] Doubles offset_for_limb() const {
    Doubles size = simd::broadcast(error_floor);
    for (std::size_t index = 0; index < count_; ++index) {
      size += simd::abs(term(index));
    }
    for (const Operand& operand : operands_) {
      size += operand.magnitude * simd::abs(limb(operand, next_));
    }
    return 4 * size;
  }

  /// Moves the leading part of each term into the sum.
  [[gnu::always_inline]] Doubles add_terms(Doubles sum) {
    for (std::size_t index = 0; index < count_; ++index) {
      simd::store(terms_ + index * lanes, add_with_remainder(sum, term(index)));
    }
    return sum;
  }

  /// The remainder of a rounded quotient is a double, and becomes a term.
  [[gnu::always_inline]] Doubles quotient(Doubles dividend, double divisor) {
    if (divisor == 1) {
      return dividend;
    }
    const Doubles result = dividend / divisor;
    add(fused(-divisor, result, dividend));
    return result;
  }

  std::span<const Operand> operands_;
  std::size_t stride_;
  std::size_t at_;
  double* terms_;
  std::size_t count_ = 0;
  std::size_t next_ = 0;  ///< the operands' first unread limb
};

void ExpansionMaps::Rows::list_nonzero() {
  nonzero.resize(is_nonzero.size());
  std::size_t count = 0;
  for (std::size_t row = 0; row < nonzero.size(); ++row) {
    nonzero[count] = row;
    count += is_nonzero[row];
  }
  nonzero.resize(count);
}

ExpansionMaps::ExpansionMaps(const Network& network, std::size_t columns)
    : network_(network),
      columns_(columns),
      stride_(simd::padded(columns)),
      nodes_(network.nodes().size()) {}

ExpansionMaps::Rows& ExpansionMaps::resize(std::size_t node, std::size_t limbs) {
  Rows& rows = nodes_[node];
  if (rows.limbs != limbs) {
    const std::size_t size = network_.nodes()[node].size();
    rows = {limbs,
            simd::Array<double>(size * (limbs + 1) * stride_),
            std::vector<std::uint8_t>(size),
            {}};
    std::size_t most = 1;
    if (const auto* affine = std::get_if<Affine>(&network_.nodes()[node].operation)) {
      for (const Term& term : affine->terms) {
        most += longest_row(term.map);
      }
    }
    operands_.resize(std::max(operands_.size(), most));
    terms_.resize(std::max(terms_.size(), (2 * most + 1) * limbs * lanes));
  }
  return rows;
}

void ExpansionMaps::set(std::size_t node, const ExactRows& exact, std::size_t limbs) {
  Rows& rows = resize(node, limbs);
  for (std::size_t row = 0; row < exact.size(); ++row) {
    rows.is_nonzero[row] = is_zero(exact.row(row)) ? 0 : 1;
    for (std::size_t column = 0; column < columns_; ++column) {
      double* to = &numbers_of(rows, row)[column];
      Rational rest = Rational(exact.row(row)[column]) / exact.denominator;
      const double floor = sgn(rest) == 0 ? 0 : error_floor;
      Rounded limb;
      for (std::size_t index = 0; index < limbs; ++index) {
        limb = rounded_fraction(rest);
        to[index * stride_] = limb.value;
        rest -= std::isfinite(limb.value) ? limb.value : 0;
      }
      to[limbs * stride_] = std::max(limb.error, floor);
    }
  }
  rows.list_nonzero();
}

ExpansionMaps::Operand* ExpansionMaps::list_operands(const Term& term, std::size_t row,
                                                     Operand* end) const {
  const Rows& source = nodes_[term.source];
  const std::span is_nonzero(source.is_nonzero);
  const double* numbers = source.numbers.data();
  const std::size_t limbs = source.limbs;
  const std::size_t step = (limbs + 1) * stride_;
  const auto list = [&](std::size_t from, double weight) {
    *end = {numbers + from * step, limbs, weight, std::abs(weight) + error_floor};
    end += weight != 0 ? is_nonzero[from] : 0;
  };
  if (const auto* dense = std::get_if<DenseMap>(&term.map)) {
    const double* weights = &dense->weights[row * dense->columns];
    for (const std::size_t from : source.nonzero) {
      list(from, weights[from]);
    }
    return end;
  }
  std::visit(
      [&](const auto& map) {
        for_each_in_row(map, row,
                        [&](std::size_t from, std::size_t at) { list(from, map.weights[at]); });
      },
      term.map);
  return end;
}

DUALGRAPH_KERNEL void ExpansionMaps::set_to_sum(Rows& result, std::size_t row,
                                                std::span<const Operand> operands, double bias,
                                                double divisor) {
  simd::Integers is_nonzero{};
  for (std::size_t at = 0; at < stride_; at += lanes) {
    Sum sum(operands, stride_, at, terms_.data());
    const Doubles constant{at == 0 ? bias : 0};
    sum.add(constant);
    double* to = numbers_of(result, row).data() + at;
    for (std::size_t limb = 2; limb < result.limbs; ++limb, to += stride_) {
      simd::store(to, sum.next_limb(divisor));
    }
    is_nonzero |= sum.finish(divisor, constant != 0, to);
  }
  result.is_nonzero[row] = simd::any(is_nonzero) ? 1 : 0;
}

void ExpansionMaps::evaluate_affine(const Affine& affine, Rows& result) {
  for (std::size_t row = 0; row < affine.bias.size(); ++row) {
    Operand* end = operands_.data();
    for (const Term& term : affine.terms) {
      assert(nodes_[term.source].limbs >= result.limbs);
      end = list_operands(term, row, end);
    }
    set_to_sum(result, row, {operands_.data(), end}, affine.bias[row],
               affine.divisors.empty() ? 1 : affine.divisors[row]);
  }
}

void ExpansionMaps::evaluate_hidden(const Layer& layer, SignView signs, Rows& result) {
  Rows& source = nodes_[layer.source];
  for (std::size_t row = 0; row < result.is_nonzero.size(); ++row) {
    const auto [from, factor] = passed_on(network_, layer, row, signs);
    if (factor == 1) {
      std::ranges::copy(numbers_of(source, from), numbers_of(result, row).begin());
      result.is_nonzero[row] = source.is_nonzero[from];
    } else if (factor == 0) {
      std::ranges::fill(numbers_of(result, row), 0);
      result.is_nonzero[row] = 0;
    } else {
      const Operand operand{numbers_of(source, from).data(), source.limbs, factor,
                            magnitude_of(factor)};
      set_to_sum(result, row, {&operand, 1}, 0, 1);
    }
  }
}

void ExpansionMaps::evaluate(std::size_t node, SignView signs, std::size_t limbs) {
  assert(limbs >= 2);
  if (const auto* affine = std::get_if<Affine>(&network_.nodes()[node].operation)) {
    evaluate_affine(*affine, resize(node, limbs));
  } else {
    const Layer& layer = layer_at(network_, node);
    evaluate_hidden(layer, signs, resize(node, nodes_[layer.source].limbs));
  }
  nodes_[node].list_nonzero();
}

DUALGRAPH_KERNEL void ExpansionMaps::round(std::size_t node, RoundedRows& rounded) const {
  const Rows& rows = nodes_[node];
  for (std::size_t row = 0; row < rounded.size(); ++row) {
    for (std::size_t at = 0; at < stride_; at += lanes) {
      const double* from = &rows.numbers[row * (rows.limbs + 1) * stride_ + at];
      Doubles value{};
      Doubles size{};
      for (std::size_t limb = 0; limb < rows.limbs; ++limb, from += stride_) {
        value += simd::load(from);
        size += simd::abs(simd::load(from));
      }
      const Doubles error = simd::load(from);
      simd::store(rounded.data(row) + at, value);
      simd::store(rounded.data(row) + stride_ + at,
                  widened(size, error, sum_error(rows.limbs), error != 0));
    }
  }
}

}  // namespace dualgraph
