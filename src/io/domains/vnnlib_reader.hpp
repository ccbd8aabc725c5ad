// The commands and formulas of VNN-LIB. What a comparison means is left to a subclass, since a
// domain reads only those on inputs, and a property all.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/domains/branches.hpp"
#include "io/domains/vnnlib_variables.hpp"

namespace dualgraph {

/// Limits what has to be multiplied out, such as `or` around `and` around `or`.
inline constexpr std::size_t most_multiplied_constraints = 1 << 23;

/// The signs that a comparison allows for its left side minus its right side.
struct Relation {
  bool below = false;
  bool equal = false;
  bool above = false;

  /// Nothing unless the formula compares two or more terms.
  static std::optional<Relation> of(const Expression& formula);

  [[nodiscard]] Relation negated() const { return {!below, !equal, !above}; }
  [[nodiscard]] bool is_disequality() const { return below && above; }
};

/// A formula without negations. `all` of nothing is true, and `any` of nothing is false.
struct Formula {
  enum class Kind : std::uint8_t { all, any, constraint };

  Kind kind = Kind::all;
  std::vector<Formula> parts = {};
  std::uint32_t number = 0;  ///< of the constraint
  std::size_t line = 0;

  static Formula constant(bool value) { return {value ? Kind::all : Kind::any}; }
  static Formula constraint(std::uint32_t number) { return {Kind::constraint, {}, number}; }
};

/// Everything here throws InputError.
class VnnlibReader {
 public:
  explicit VnnlibReader(VnnlibVariables::Use use) : variables_(use) {}
  virtual ~VnnlibReader() = default;

  /// The text must outlive the reader.
  void read(std::string_view text);

 protected:
  [[nodiscard]] const VnnlibVariables& variables() const { return variables_; }
  [[nodiscard]] const Conjunction& assertions() const { return assertions_; }

 private:
  /// Whether to take the formula as true, without looking into it.
  virtual bool ignores(const Expression& /*formula*/) { return false; }
  /// For one pair of the terms of `formula`.
  virtual Formula compare(const Expression& formula, const Expression& left,
                          const Expression& right, Relation relation) = 0;

  void read_command(const Expression& command);
  /// The formula that holds where the expression has that truth value.
  Formula formula_of(const Expression& expression, bool value);
  Formula comparison_of(const Expression& expression, Relation relation, bool value);
  void conjoin(Conjunction& whole, const Formula& formula);
  void disjoin(Disjunction& whole, const Formula& formula);

  VnnlibVariables variables_;
  Conjunction assertions_;
  std::size_t multiplied_ = 0;
  bool has_exited_ = false;
};

}  // namespace dualgraph
