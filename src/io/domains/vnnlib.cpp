// A formula is brought into disjunctive normal form, with every constraint on an output read as
// true. Branches that then agree are one, so a disjunction over outputs alone disappears.
#include "io/domains/vnnlib.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/text.hpp"
#include "dualgraph/error.hpp"
#include "io/array.hpp"
#include "io/domains/s_expression.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t most_branches = 1 << 12;
constexpr std::size_t most_branch_constraints = 1 << 22;

/// The sum of coefficient * input, plus a constant. As a constraint, it is at most 0.
struct LinearForm {
  std::map<std::size_t, double> coefficients;
  double constant = 0;

  auto operator<=>(const LinearForm&) const = default;
};

using Branch = std::set<LinearForm>;

bool mentions_output(const Expression& expression) {
  return expression.word.starts_with("Y_") ||
         std::ranges::any_of(expression.operands, mentions_output);
}

std::size_t constraints_in(const std::vector<Branch>& branches) {
  std::size_t count = 0;
  for (const Branch& branch : branches) {
    count += branch.size();
  }
  return count;
}

void limit_branches(const Expression& where, std::size_t branches, std::size_t constraints) {
  if (branches > most_branches || constraints > most_branch_constraints) {
    where.refuse(fmt::format("the disjunction is above the limit of {} branches or {} constraints",
                             most_branches, most_branch_constraints));
  }
}

void conjoin(std::vector<Branch>& left, const std::vector<Branch>& right, const Expression& where) {
  limit_branches(where, left.size() * right.size(),
                 constraints_in(left) * right.size() + constraints_in(right) * left.size());
  std::vector<Branch> product;
  for (Branch& branch : left) {
    for (const Branch& other : right) {
      product.push_back(right.size() == 1 ? std::exchange(branch, {}) : branch);
      product.back().insert(other.begin(), other.end());
    }
  }
  left = std::move(product);
}

class VnnlibProperty {
 public:
  void read(const Expression& command) {
    const std::string_view word = command.is_list ? command.word : "";
    if ((word == "declare-const" || word == "declare-fun") && command.operands.size() > 1) {
      declare(command.operands[0]);
    } else if (word == "assert" && command.operands.size() == 1) {
      conjoin(branches_, branches_of(command.operands[0]), command);
    } else if (word == "vnnlib-version" || word == "declare-network") {
      command.refuse("this is VNN-LIB 2; only version 1, with X_0, X_1, ..., is read");
    } else if (!word.starts_with("set-") && !word.starts_with("get-") && word != "check-sat" &&
               word != "exit") {
      command.refuse(
          fmt::format("expected VNN-LIB's (declare-const NAME Real) or (assert FORMULA), "
                      "not '{:.40}'",
                      command.word));
    }
  }

  [[nodiscard]] LoadedDomain domain(std::size_t inputs, std::optional<std::size_t> branch) const {
    if (inputs_.size() != inputs ||
        !std::ranges::all_of(inputs_, [&](const auto& input) { return input.second < inputs; })) {
      throw InputError(fmt::format("declares {} inputs, but the network has X_0 to X_{}",
                                   inputs_.size(), inputs - 1));
    }
    if (branch.value_or(0) >= branches_.size() || (!branch && branches_.size() > 1)) {
      throw InputError(
          branches_.size() == 1
              ? "has no disjunction over its inputs, so --domain-branch can only be 0"
              : fmt::format("its inputs are a disjunction of {} sets, but a domain is convex; pick "
                            "one with --domain-branch 0 to {}",
                            branches_.size(), branches_.size() - 1));
    }
    if (branches_[branch.value_or(0)].empty()) {
      throw InputError("has no constraint on the inputs");
    }
    return {domain_within(branches_[branch.value_or(0)], inputs), notices()};
  }

 private:
  static Domain domain_within(const Branch& branch, std::size_t inputs) {
    Domain domain = Domain::unbounded(inputs);
    for (const auto& [coefficients, constant] : branch) {
      const double offset = 0 - constant;
      const auto first = coefficients.begin();
      if (coefficients.size() != 1 || !bound_input(domain, first->first, first->second, offset)) {
        checked_size({domain.half_spaces.size() + 1, inputs});
        HalfSpace half{std::vector(inputs, 0.0), offset};
        for (const auto& [input, coefficient] : coefficients) {
          half.normal[input] = coefficient;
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
    if (has_rounded_) {
      lines.emplace_back("arithmetic on the domain file's numbers was rounded to doubles");
    }
    return lines;
  }

  void declare(const Expression& name) {
    const double index = parse_double(name.word.substr(name.word.find('_') + 1)).value_or(-1);
    if (name.word.starts_with("X_") && index >= 0 && index < most_array_values &&
        name.word.substr(2) == std::to_string(static_cast<std::size_t>(index))) {
      inputs_[name.word] = static_cast<std::size_t>(index);
    } else if (!name.word.starts_with("Y_")) {
      name.refuse(fmt::format("'{:.40}' is neither X_0, X_1, ... nor Y_0, Y_1, ...", name.word));
    }
  }

  std::vector<Branch> branches_of(const Expression& formula) {
    if (formula.word == "or" && !formula.operands.empty()) {
      return disjunction(formula);
    }
    std::vector<Branch> branches(1);
    if (formula.word == "and") {
      for (const Expression& operand : formula.operands) {
        conjoin(branches, branches_of(operand), formula);
      }
    } else if (mentions_output(formula)) {
      has_output_constraints_ = true;
    } else {
      branches[0] = comparison(formula);
    }
    return branches;
  }

  std::vector<Branch> disjunction(const Expression& formula) {
    std::vector<Branch> branches;
    for (const Expression& operand : formula.operands) {
      for (Branch& branch : branches_of(operand)) {
        if (std::ranges::find(branches, branch) == branches.end()) {
          branches.push_back(std::move(branch));
        }
      }
      limit_branches(formula, branches.size(), constraints_in(branches));
    }
    return branches;
  }

  /// A strict inequality has the same regions as the other kind.
  Branch comparison(const Expression& formula) {
    const std::string_view relation = formula.word;
    const bool at_most = relation == "<=" || relation == "<" || relation == "=";
    const bool at_least = relation == ">=" || relation == ">" || relation == "=";
    if ((!at_most && !at_least) || formula.operands.size() < 2) {
      formula.refuse(
          fmt::format("expected and, or, or a comparison of two terms, not '{:.40}'", relation));
    }
    Branch branch;
    for (std::size_t right = 1; right < formula.operands.size(); ++right) {
      LinearForm difference = term(formula.operands[right - 1]);
      add(difference, scaled(term(formula.operands[right]), -1));
      if (relation == "=" && difference.coefficients.size() != 1) {
        formula.refuse("an equation may only fix one input");
      }
      if (at_most) {
        branch.insert(difference);
      }
      if (at_least) {
        branch.insert(scaled(difference, -1));
      }
    }
    return branch;
  }

  LinearForm term(const Expression& expression) {
    if (!expression.is_list) {
      return leaf(expression);
    }
    const std::string_view word = expression.word;
    if ((word != "+" && word != "-" && word != "*" && word != "/") || expression.operands.empty()) {
      expression.refuse(fmt::format("'{:.40}' is not linear arithmetic", word));
    }
    LinearForm result = term(expression.operands[0]);
    for (const Expression& operand : std::span(expression.operands).subspan(1)) {
      result = combined(expression, std::move(result), term(operand));
    }
    if (!std::isfinite(result.constant) ||
        !std::ranges::all_of(result.coefficients,
                             [](const auto& entry) { return std::isfinite(entry.second); })) {
      expression.refuse("the arithmetic overflows or divides by zero");
    }
    return word == "-" && expression.operands.size() == 1 ? scaled(result, -1) : result;
  }

  [[nodiscard]] LinearForm leaf(const Expression& expression) const {
    if (const auto input = inputs_.find(expression.word); input != inputs_.end()) {
      return {{{input->second, 1}}, 0};
    }
    const std::optional<double> number = parse_double(expression.word);
    if (!number || std::isnan(*number)) {
      expression.refuse(
          fmt::format("'{:.40}' is neither a number nor a declared input", expression.word));
    }
    return {{}, *number};
  }

  LinearForm combined(const Expression& operation, LinearForm left, const LinearForm& right) {
    if (operation.word == "+" || operation.word == "-") {
      add(left, scaled(right, operation.word == "+" ? 1 : -1));
      return left;
    }
    if (right.coefficients.empty()) {
      return operation.word == "*" ? scaled(left, right.constant) : scaled(left, 1, right.constant);
    }
    if (operation.word == "/" || !left.coefficients.empty()) {
      operation.refuse("the constraint is not linear");
    }
    return scaled(right, left.constant);
  }

  LinearForm scaled(LinearForm form, double factor, double divisor = 1) {
    const auto scale = [&](double& value) {
      const double product = value * factor;
      const double quotient = product / divisor;
      // An infinite bound makes these NaN, which is no rounding.
      has_rounded_ |= std::abs(std::fma(value, factor, -product)) > 0 ||
                      std::abs(std::fma(quotient, divisor, -product)) > 0;
      value = quotient;
    };
    scale(form.constant);
    for (auto& [input, coefficient] : form.coefficients) {
      scale(coefficient);
    }
    return form;
  }

  void add(LinearForm& form, const LinearForm& other) {
    const auto add_to = [&](double& value, double addend) {
      const double sum = value + addend;
      has_rounded_ |= std::isfinite(sum) && (sum - value != addend || sum - addend != value);
      value = sum;
    };
    add_to(form.constant, other.constant);
    for (const auto& [input, coefficient] : other.coefficients) {
      add_to(form.coefficients[input], coefficient);
    }
  }

  std::map<std::string_view, std::size_t> inputs_;
  std::vector<Branch> branches_{Branch()};
  bool has_output_constraints_ = false;
  bool has_rounded_ = false;
};

}  // namespace

LoadedDomain parse_vnnlib(std::string_view text, std::size_t inputs,
                          std::optional<std::size_t> branch) {
  VnnlibProperty property;
  for (const Expression& command : parse_expressions(text)) {
    property.read(command);
  }
  return property.domain(inputs, branch);
}

}  // namespace dualgraph
