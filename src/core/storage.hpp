// Memory for large arrays, which moves to a scratch file once a budget is spent.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace dualgraph {

class ScratchFile;

/// What the arrays of one rank may take from the heap, and the folder for the rest.
class MemoryBudget {
 public:
  MemoryBudget(std::size_t bytes, std::string folder) : left_(bytes), folder_(std::move(folder)) {}

  /// Throws Error unless scratch files can be made.
  void check_folder() const;
  /// Hands the pages of the scratch files back to the system. Their contents and addresses stay.
  void drop_pages() const;
  [[nodiscard]] bool has_spilled() const { return !files_.empty(); }

 private:
  friend class Storage;

  std::size_t left_;
  std::string folder_;
  std::vector<std::weak_ptr<ScratchFile>> files_;
};

/// A block that never needs twice its memory to grow: a large one moves by remapping its pages, and
/// spare capacity is left untouched.
class Storage {
 public:
  /// Without a budget it stays on the heap.
  explicit Storage(MemoryBudget* budget) : budget_(budget) {}

  /// To at least `bytes`, keeping the contents. Throws Error if the scratch folder has no room.
  void grow(std::size_t bytes);

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  void grow_on_heap(std::size_t capacity);
  void spill();

  MemoryBudget* budget_;
  std::unique_ptr<void, Free> heap_;
  std::shared_ptr<ScratchFile> file_;
  void* data_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace dualgraph
