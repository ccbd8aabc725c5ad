// Reads a VNN-LIB file as a domain. Every constraint on an output is taken as true. Branches of a
// disjunction that then agree are one, so a disjunction over outputs alone disappears.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "io/containers/refuse.hpp"
#include "io/domains/domain_file.hpp"
#include "io/domains/vnnlib_reader.hpp"
#include "io/domains/vnnlib_terms.hpp"

namespace dualgraph {
namespace {

/// Computes in doubles, and notes whether it rounded. An infinite bound makes the remainders NaN,
/// which does not count as rounding.
struct RoundingArithmetic {
  using Number = double;

  static double literal(double value) { return value; }
  void add(double& value, double addend) {
    const double sum = value + addend;
    has_rounded |= std::isfinite(sum) && (sum - value != addend || sum - addend != value);
    value = sum;
  }
  void multiply(double& value, double factor) {
    const double product = value * factor;
    has_rounded |= std::abs(std::fma(value, factor, -product)) > 0;
    value = product;
  }
  void divide(double& value, double divisor) {
    const double quotient = value / divisor;
    has_rounded |= std::abs(std::fma(quotient, divisor, -value)) > 0;
    value = quotient;
  }
  static bool is_valid(double value) { return std::isfinite(value); }

  bool has_rounded = false;
};

class DomainReader : public VnnlibReader {
 public:
  DomainReader() : VnnlibReader(VnnlibVariables::Use::domain) {}

  [[nodiscard]] LoadedDomain domain(std::size_t inputs, std::optional<std::size_t> branch) const {
    variables().require_inputs(inputs);
    const std::size_t count = assertions().branches();
    if (branch.value_or(0) >= count || (!branch && count > 1)) {
      throw InputError(
          count == 1
              ? "has no disjunction over its inputs, so `domain_branch` can only be 0"
              : fmt::format("its inputs are a disjunction of {}{} sets, but a domain is convex; "
                            "pick one with `domain_branch` 0 to {}",
                            count == std::numeric_limits<std::size_t>::max() ? "at least " : "",
                            count, count - 1));
    }
    const Branch chosen = assertions().branch(branch.value_or(0));
    if (chosen.empty()) {
      refuse("has no constraint on the inputs");
    }
    return {domain_within(chosen, inputs), notices(), {}, variables().input_shape()};
  }

 private:
  using Terms = VnnlibTerms<RoundingArithmetic>;

  [[nodiscard]] Domain domain_within(const Branch& branch, std::size_t inputs) const {
    Domain domain = Domain::unbounded(inputs);
    for (const auto& [form, number] : constraints_) {
      if (!std::ranges::binary_search(branch, number)) {
        continue;
      }
      const auto& [coefficients, constant] = form;
      const double offset = 0 - constant;
      const auto first = coefficients.begin();
      if (coefficients.size() != 1 ||
          !bound_input(domain, first->first.index, first->second, offset)) {
        checked_size({domain.half_spaces.size() + 1, inputs});
        HalfSpace half{std::vector(inputs, 0.0), offset};
        for (const auto& [input, coefficient] : coefficients) {
          half.normal[input.index] = coefficient;
        }
        cut(domain, std::move(half));
      }
    }
    return domain;
  }

  [[nodiscard]] std::vector<std::string> notices() const {
    std::vector<std::string> lines;
    if (has_output_constraints_) {
      lines.emplace_back("the domain file's constraints on outputs are ignored");
    }
    if (terms_.arithmetic().has_rounded) {
      lines.emplace_back("arithmetic on the domain file's numbers was rounded to doubles");
    }
    return lines;
  }

  /// Of the inputs, a domain takes only `and`, `or` and convex comparisons.
  bool ignores(const Expression& formula) override {
    const std::optional<Relation> relation = Relation::of(formula);
    if ((formula.word == "or" && !formula.operands.empty()) ||
        (formula.word == "and" && formula.is_list) || (relation && !relation->is_disequality())) {
      return false;
    }
    if (!leaves_inputs_free(formula)) {
      formula.refuse("expected and, or, or one of <=, <, >=, > and = with two terms, not '{:.40}'",
                     formula.word);
    }
    has_output_constraints_ = true;
    return true;
  }

  /// Whether the outputs can give the formula that value, so that it asks nothing of the inputs.
  [[nodiscard]] bool leaves_inputs_free(const Expression& formula, bool value = true) const {
    const std::string_view word = formula.word;
    const std::vector<Expression>& operands = formula.operands;
    if (word == "not" && operands.size() == 1) {
      return leaves_inputs_free(operands[0], !value);
    }
    if ((word == "and" || word == "or" || word == "=>") && !operands.empty()) {
      const auto is_free = [&](const Expression& operand) {
        const bool is_premise = word == "=>" && &operand != &operands.back();
        return leaves_inputs_free(operand, value != is_premise);
      };
      return (word == "and") == value ? std::ranges::all_of(operands, is_free)
                                      : std::ranges::any_of(operands, is_free);
    }
    return variables().mentions_output(formula) &&
           ((Relation::of(formula) && operands.size() == 2) ||
            !variables().mentions_input(formula));
  }

  /// A strict inequality is read as a weak one, which has the same regions.
  Formula compare(const Expression& formula, const Expression& left, const Expression& right,
                  Relation relation) override {
    Formula sides = Formula::constant(true);
    if (variables().mentions_output(left) || variables().mentions_output(right)) {
      has_output_constraints_ = true;
      return sides;
    }
    Terms::Form difference = terms_.difference(left, right);
    if (std::isnan(difference.constant)) {
      formula.refuse("both sides are infinite");
    }
    if (!relation.below && !relation.above && difference.coefficients.size() != 1) {
      formula.refuse("an equation may only fix one input");
    }
    if (!relation.below) {
      sides.parts.push_back(constraint(Terms::negated(difference)));
    }
    if (!relation.above) {
      sides.parts.push_back(constraint(std::move(difference)));
    }
    return sides;
  }

  Formula constraint(Terms::Form form) {
    return Formula::constraint(
        constraints_.try_emplace(std::move(form), constraints_.size()).first->second);
  }

  Terms terms_{variables()};
  std::map<Terms::Form, std::uint32_t> constraints_;  ///< each is at most 0, and has a number
  bool has_output_constraints_ = false;
};

}  // namespace

LoadedDomain parse_vnnlib(std::string_view text, std::size_t inputs,
                          std::optional<std::size_t> branch) {
  DomainReader reader;
  reader.read(text);
  return reader.domain(inputs, branch);
}

}  // namespace dualgraph
