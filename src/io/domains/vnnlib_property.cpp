// Reads all of a VNN-LIB file, and rounds nothing but its literals.

#include <algorithm>
#include <cmath>

#include "io/domains/domain_file.hpp"
#include "io/domains/property_cases.hpp"
#include "io/domains/vnnlib_reader.hpp"

namespace dualgraph {
namespace {

/// Once a step has no result, or a very long one, it computes no more and no value is valid.
class ExactArithmetic {
 public:
  using Number = Rational;

  Rational literal(double value) {
    has_failed_ |= !std::isfinite(value);
    return has_failed_ ? 0 : value;
  }
  void add(Rational& value, const Rational& addend) {
    if (can_take(value)) {
      value += addend;
    }
  }
  void multiply(Rational& value, const Rational& factor) {
    if (can_take(value)) {
      value *= factor;
    }
  }
  void divide(Rational& value, const Rational& divisor) {
    has_failed_ |= divisor == 0;
    if (can_take(value)) {
      value /= divisor;
    }
  }
  [[nodiscard]] bool is_valid(const Rational& /*value*/) const { return !has_failed_; }

 private:
  bool can_take(const Rational& value) {
    constexpr std::size_t most_bits = 1 << 13;
    has_failed_ |= std::max(bit_length(value.get_num()), bit_length(value.get_den())) > most_bits;
    return !has_failed_;
  }

  bool has_failed_ = false;
};

/// 0 unless the term is an infinite literal.
double infinity_in(const Expression& term) {
  const double literal = term.is_list ? 0 : parse_double(term.word).value_or(0);
  return std::isinf(literal) ? literal : 0;
}

Formula truth_of(Relation relation, double difference) {
  const bool unless_equal = difference < 0 ? relation.below : relation.above;
  return Formula::constant(difference == 0 ? relation.equal : unless_equal);
}

class PropertyReader : public VnnlibReader {
 public:
  PropertyReader() : VnnlibReader(VnnlibVariables::Use::property) {}

  [[nodiscard]] Property property(const Network& network) const {
    variables().require_inputs(network.inputs());
    variables().require_outputs(network.outputs());
    require_same_layout(variables().input_shape(), network.input_shape());
    return {constraints_.cases(assertions(), network.inputs())};
  }

 private:
  using Terms = VnnlibTerms<ExactArithmetic>;

  Formula compare(const Expression& formula, const Expression& left, const Expression& right,
                  Relation relation) override {
    const double left_infinity = infinity_in(left);
    const double right_infinity = infinity_in(right);
    if (left_infinity != 0 && right_infinity != 0) {
      formula.refuse("both sides are infinite");
    }
    if (left_infinity != right_infinity) {
      const Expression& finite = left_infinity == 0 ? left : right;
      terms_.difference(finite, finite);  // It must still be a term.
      return truth_of(relation, left_infinity - right_infinity);
    }
    Terms::Form difference = terms_.difference(left, right);
    if (!terms_.is_valid(difference)) {
      formula.refuse("the arithmetic overflows");
    }
    std::erase_if(difference.coefficients, [](const auto& entry) { return entry.second == 0; });
    if (difference.coefficients.empty()) {
      return truth_of(relation, sgn(difference.constant));
    }
    const bool is_either = relation.is_disequality();
    Formula sides = Formula::constant(!is_either);
    if (is_either || !relation.above) {
      sides.parts.push_back(constraint(formula, difference, !relation.equal));
    }
    if (is_either || !relation.below) {
      sides.parts.push_back(
          constraint(formula, Terms::negated(std::move(difference)), !relation.equal));
    }
    return sides;
  }

  Formula constraint(const Expression& formula, const Terms::Form& form, bool is_strict) {
    const std::optional<std::uint32_t> number = constraints_.number_of(form, is_strict);
    if (!number) {
      formula.refuse("the constraint's numbers are too far apart for doubles to hold them exactly");
    }
    return Formula::constraint(*number);
  }

  Terms terms_{variables()};
  PropertyConstraints constraints_;
};

}  // namespace

Property parse_vnnlib_property(std::string_view text, const Network& network) {
  PropertyReader reader;
  reader.read(text);
  return reader.property(network);
}

}  // namespace dualgraph
