// A formula of and and or, as numbered branches: the conjunctions of its disjunctive normal form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

namespace dualgraph {

/// The numbers of some constraints that hold together, ascending.
using Branch = std::vector<std::uint32_t>;

/// A branch takes one alternative of each disjunction, and the last disjunction runs fastest. The
/// product is not formed, so it may be huge.
class Conjunction {
 public:
  void add(std::uint32_t constraint) { shared_.push_back(constraint); }
  void add(std::vector<Branch> alternatives);

  /// These two stop at the largest value of their type.
  [[nodiscard]] std::size_t branches() const;
  /// At least the constraints in all branches together.
  [[nodiscard]] std::size_t constraints() const;

  [[nodiscard]] Branch branch(std::size_t number) const;

 private:
  std::vector<std::uint32_t> shared_;
  std::vector<std::vector<Branch>> disjunctions_;
};

/// Branches in the order of their first mention.
class Disjunction {
 public:
  void add(const Conjunction& operand);
  [[nodiscard]] std::vector<Branch> alternatives() && { return std::move(branches_); }

 private:
  std::set<Branch> seen_;
  std::vector<Branch> branches_;
};

}  // namespace dualgraph
