// The vertices that many cells share, on any ranks. Each is known by its exact name, and its id
// follows from where the cells' lists first mention it, so ids do not depend on the team.
#pragma once

#include <cstdint>
#include <span>

#include "core/name_table.hpp"
#include "graph/ragged_lists.hpp"

namespace dualgraph {

class SharedVertices {
 public:
  /// Names have that many words. A budget must outlive this.
  explicit SharedVertices(std::size_t words, MemoryBudget* budget = nullptr)
      : names_(words, budget), first_places_(budget), ids_(budget) {}

  /// The vertex's number on this rank. A new one gets `size()`.
  std::uint32_t add(SignView name) { return names_.insert(name); }
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] SignView name_of(std::uint32_t vertex) const { return names_[vertex]; }

  /// Collective. The lists must be placed, and mention every vertex.
  void number(const Team& ranks, const RaggedLists& lists);

  // The rest is for after that.
  [[nodiscard]] std::uint64_t total() const { return total_; }
  [[nodiscard]] std::uint64_t id_of(std::uint32_t vertex) const { return ids_.items()[vertex]; }
  /// Visits the vertices that no earlier list of any rank mentions. Their ids ascend.
  template <class Visit>
  void for_each_new(const RaggedLists& lists, std::size_t index, const Visit& visit) const {
    for (std::uint64_t place = lists.place_of(index).first;
         const std::uint32_t vertex : lists[index]) {
      if (first_places_.items()[vertex] == place++) {
        visit(vertex);
      }
    }
  }

 private:
  void share_least(const Team& ranks, std::span<std::uint64_t> values) const;

  NameTable names_;
  GrowingArray<std::uint64_t> first_places_;
  GrowingArray<std::uint64_t> ids_;
  std::uint64_t total_ = 0;
};

}  // namespace dualgraph
