#include "io/domains/branches.hpp"

#include <algorithm>
#include <limits>

namespace dualgraph {
namespace {

std::size_t saturated_product(std::size_t left, std::size_t right) {
  constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
  return right != 0 && left > most / right ? most : left * right;
}

}  // namespace

void Conjunction::add(std::vector<Branch> alternatives) {
  if (alternatives.size() == 1) {
    shared_.insert(shared_.end(), alternatives[0].begin(), alternatives[0].end());
  } else {
    disjunctions_.push_back(std::move(alternatives));
  }
}

std::size_t Conjunction::branches() const {
  std::size_t count = 1;
  for (const std::vector<Branch>& alternatives : disjunctions_) {
    count = saturated_product(count, alternatives.size());
  }
  return count;
}

std::size_t Conjunction::constraints() const {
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

Branch Conjunction::branch(std::size_t number) const {
  Branch all = shared_;
  for (std::size_t place = disjunctions_.size(); place-- > 0;) {
    const std::vector<Branch>& alternatives = disjunctions_[place];
    const Branch& chosen = alternatives[number % alternatives.size()];
    all.insert(all.end(), chosen.begin(), chosen.end());
    number /= alternatives.size();
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

void Disjunction::add(const Conjunction& operand) {
  const std::size_t count = operand.branches();
  for (std::size_t number = 0; number < count; ++number) {
    if (const auto [branch, is_new] = seen_.insert(operand.branch(number)); is_new) {
      branches_.push_back(*branch);
    }
  }
}

}  // namespace dualgraph
