#include "io/domains/vnnlib_reader.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace dualgraph {

std::optional<Relation> Relation::of(const Expression& formula) {
  const std::string_view word = formula.word;
  if (formula.operands.size() < 2 || !is_listed("<= >= < > = == != distinct", word)) {
    return std::nullopt;
  }
  if (word == "!=" || word == "distinct") {
    return Relation{.below = true, .above = true};
  }
  return Relation{word.front() == '<', word.back() == '=', word.front() == '>'};
}

void VnnlibReader::read(std::string_view text) {
  for_each_expression(text, [&](const Expression& command) { read_command(command); });
}

void VnnlibReader::read_command(const Expression& command) {
  const std::string_view word = command.is_list ? command.word : "";
  if (word == "assert" && command.operands.size() == 1) {
    if (has_exited_) {
      command.refuse("an assertion follows (exit)");
    }
    conjoin(assertions_, formula_of(command.operands[0], true));
  } else if (word == "exit") {
    has_exited_ = true;
  } else if (!word.starts_with("set-") && !word.starts_with("get-") && word != "check-sat" &&
             !variables_.declare(command)) {
    command.refuse(
        "expected VNN-LIB's (declare-const NAME Real), (declare-network ...) or (assert "
        "FORMULA), not '{:.40}'",
        command.word);
  }
}

Formula VnnlibReader::formula_of(const Expression& expression, bool value) {
  const std::string_view word = expression.word;
  const std::vector<Expression>& operands = expression.operands;
  if (ignores(expression)) {
    return Formula::constant(true);
  }
  if (const std::optional<Relation> relation = Relation::of(expression)) {
    return comparison_of(expression, *relation, value);
  }
  if (!expression.is_list && (word == "true" || word == "false")) {
    return Formula::constant((word == "true") == value);
  }
  if (word == "not" && operands.size() == 1) {
    return formula_of(operands[0], !value);
  }
  const bool is_implication = word == "=>" && operands.size() > 1;
  if (!expression.is_list || (word != "and" && word != "or" && !is_implication)) {
    expression.refuse("expected and, or, not, => or a comparison of terms, not '{:.40}'", word);
  }
  Formula formula = Formula::constant((word == "and") == value);
  formula.line = expression.line;
  for (const Expression& operand : operands) {
    const bool is_premise = is_implication && &operand != &operands.back();
    formula.parts.push_back(formula_of(operand, value != is_premise));
  }
  return formula;
}

/// A chain compares each term with the one before it, but `distinct` with all before it.
Formula VnnlibReader::comparison_of(const Expression& expression, Relation relation, bool value) {
  constexpr std::size_t most_distinct_terms = 100;
  const std::vector<Expression>& terms = expression.operands;
  if (relation.is_disequality() && terms.size() > most_distinct_terms) {
    expression.refuse("{} is above the limit of {} terms", expression.word, most_distinct_terms);
  }
  Formula formula = Formula::constant(value);
  formula.line = expression.line;
  for (std::size_t right = 1; right < terms.size(); ++right) {
    for (std::size_t left = relation.is_disequality() ? 0 : right - 1; left < right; ++left) {
      formula.parts.push_back(
          compare(expression, terms[left], terms[right], value ? relation : relation.negated()));
    }
  }
  return formula;
}

void VnnlibReader::conjoin(Conjunction& whole, const Formula& formula) {
  if (formula.kind == Formula::Kind::constraint) {
    whole.add(formula.number);
  } else if (formula.kind == Formula::Kind::all) {
    for (const Formula& part : formula.parts) {
      conjoin(whole, part);
    }
  } else {
    Disjunction disjunction;
    disjoin(disjunction, formula);
    whole.add(std::move(disjunction).alternatives());
  }
}

void VnnlibReader::disjoin(Disjunction& whole, const Formula& formula) {
  if (formula.kind == Formula::Kind::any) {
    for (const Formula& part : formula.parts) {
      disjoin(whole, part);
    }
    return;
  }
  Conjunction operand;
  conjoin(operand, formula);
  const std::size_t multiplied = operand.branches() > 1 ? operand.constraints() : 0;
  if (multiplied > most_multiplied_constraints - multiplied_) {
    refuse(
        "line {}: multiplying out the nested disjunctions goes above the limit of {} constraints",
        formula.line, most_multiplied_constraints);
  }
  multiplied_ += multiplied;
  whole.add(operand);
}

}  // namespace dualgraph
