// The linear arithmetic of VNN-LIB. A literal is the nearest double.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "core/text.hpp"
#include "io/domains/vnnlib_variables.hpp"

namespace dualgraph {

/// The sum of coefficient * variable, plus a constant.
template <class Number>
struct LinearForm {
  std::map<VnnlibVariable, Number> coefficients;
  Number constant = 0;

  auto operator<=>(const LinearForm&) const = default;
};

/// An `Arithmetic` makes a Number from a `literal`, can `add` to it, `multiply` and `divide` it in
/// place, and tells whether the result `is_valid`. Everything here throws InputError.
template <class Arithmetic>
class VnnlibTerms {
 public:
  using Form = LinearForm<typename Arithmetic::Number>;

  explicit VnnlibTerms(const VnnlibVariables& variables) : variables_(variables) {}

  [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }

  Form difference(const Expression& left, const Expression& right) {
    Form form = term(left);
    add(form, negated(term(right)));
    return form;
  }

  static Form negated(Form form) {
    for_each_number(form, [](auto& value) { value = -value; });
    return form;
  }

  [[nodiscard]] bool is_valid(const Form& form) const {
    bool valid = true;
    for_each_number(form, [&](const auto& value) { valid = valid && arithmetic_.is_valid(value); });
    return valid;
  }

 private:
  static void for_each_number(auto& form, const auto& use) {
    use(form.constant);
    for (auto& [variable, coefficient] : form.coefficients) {
      use(coefficient);
    }
  }

  Form term(const Expression& expression) {
    if (!expression.is_list) {
      return leaf(expression);
    }
    const std::string_view word = expression.word;
    if ((word != "+" && word != "-" && word != "*" && word != "/") || expression.operands.empty()) {
      expression.refuse("'{:.40}' is not linear arithmetic", word);
    }
    Form result = term(expression.operands[0]);
    for (const Expression& operand : std::span(expression.operands).subspan(1)) {
      combine(expression, result, term(operand));
    }
    if (!is_valid(result)) {
      expression.refuse("the arithmetic overflows or divides by zero");
    }
    return word == "-" && expression.operands.size() == 1 ? negated(result) : result;
  }

  Form leaf(const Expression& expression) {
    if (const auto variable = variables_.variable_of(expression)) {
      return {{{*variable, 1}}, 0};
    }
    const std::optional<double> number = parse_double(expression.word);
    if (!number || std::isnan(*number)) {
      expression.refuse("'{:.40}' is neither a number nor a declared {}", expression.word,
                        variables_.reads_outputs() ? "variable" : "input");
    }
    return {{}, arithmetic_.literal(*number)};
  }

  void combine(const Expression& operation, Form& left, Form right) {
    if (operation.word == "+" || operation.word == "-") {
      add(left, operation.word == "+" ? right : negated(right));
      return;
    }
    if (operation.word == "*" && !right.coefficients.empty()) {
      std::swap(left, right);
    }
    if (!right.coefficients.empty()) {
      operation.refuse("the constraint is not linear");
    }
    if (operation.word == "*") {
      for_each_number(left, [&](auto& value) { arithmetic_.multiply(value, right.constant); });
    } else {
      for_each_number(left, [&](auto& value) { arithmetic_.divide(value, right.constant); });
    }
  }

  void add(Form& form, const Form& other) {
    arithmetic_.add(form.constant, other.constant);
    for (const auto& [variable, coefficient] : other.coefficients) {
      arithmetic_.add(form.coefficients[variable], coefficient);
    }
  }

  const VnnlibVariables& variables_;
  Arithmetic arithmetic_;
};

}  // namespace dualgraph
