// A formula as numbered branches, which are the conjunctions of its disjunctive normal form.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <utility>
#include <vector>

namespace dualgraph {

/// The numbers of some constraints that hold together, in ascending order.
using Branch = std::vector<std::uint32_t>;

/// A branch takes one alternative of each disjunction, and the last disjunction runs fastest. The
/// product is not formed, so it may be huge. Counts stop at the largest value of their type.
class Conjunction {
 public:
  void add(std::uint32_t constraint) { shared_.push_back(constraint); }

  void add(std::vector<Branch> alternatives) {
    if (alternatives.size() == 1) {
      shared_.insert(shared_.end(), alternatives[0].begin(), alternatives[0].end());
    } else {
      disjunctions_.push_back(std::move(alternatives));
    }
  }

  [[nodiscard]] std::size_t branches() const {
    std::size_t count = 1;
    for (const std::vector<Branch>& alternatives : disjunctions_) {
      count = saturated_product(count, alternatives.size());
    }
    return count;
  }

  /// An upper bound on the number of constraints in all branches together.
  [[nodiscard]] std::size_t constraints() const {
    assert(branches() > 0);
    std::size_t in_mean_branch = shared_.size();
    for (const std::vector<Branch>& alternatives : disjunctions_) {
      std::size_t total = 0;
      for (const Branch& alternative : alternatives) {
        total += alternative.size();
      }
      in_mean_branch += (total + alternatives.size() - 1) / alternatives.size();
    }
    return saturated_product(branches(), in_mean_branch);
  }

  [[nodiscard]] Branch branch(std::size_t number) const {
    Branch all = shared_;
    for (std::size_t place = disjunctions_.size(); place-- > 0;) {
      const std::vector<Branch>& alternatives = disjunctions_[place];
      const Branch& chosen = alternatives[number % alternatives.size()];
      all.insert(all.end(), chosen.begin(), chosen.end());
      number /= alternatives.size();
    }
    return in_order(std::move(all));
  }

  /// Removes the constraints that stand outside all disjunctions.
  Branch take_shared() { return in_order(std::exchange(shared_, {})); }

 private:
  static Branch in_order(Branch all) {
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }

  static std::size_t saturated_product(std::size_t left, std::size_t right) {
    constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
    return right != 0 && left > most / right ? most : left * right;
  }

  std::vector<std::uint32_t> shared_;
  std::vector<std::vector<Branch>> disjunctions_;
};

/// Holds distinct branches, in the order of their first mention.
class Disjunction {
 public:
  void add(const Conjunction& operand) {
    const std::size_t count = operand.branches();
    for (std::size_t number = 0; number < count; ++number) {
      if (const auto [branch, is_new] = seen_.insert(operand.branch(number)); is_new) {
        branches_.push_back(*branch);
      }
    }
  }

  [[nodiscard]] std::vector<Branch> alternatives() && { return std::move(branches_); }

 private:
  std::set<Branch> seen_;
  std::vector<Branch> branches_;
};

}  // namespace dualgraph
