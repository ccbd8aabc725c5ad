#pragma once

#include <cstddef>
#include <optional>

#include "core/sign_vector.hpp"

namespace dualgraph {

/// Whether `left` comes before `right` in a graph file.
inline bool precedes(SignView left, SignView right) {
  std::size_t word = 0;
  while (word + 1 < left.size() && left[word] == right[word]) {
    ++word;
  }
  return left[word] < right[word];
}

/// A view of patterns that lie back to back.
class PatternList {
 public:
  PatternList(SignView all_words, std::size_t words) : all_words_(all_words), words_(words) {}

  [[nodiscard]] std::size_t size() const { return all_words_.size() / words_; }
  SignView operator[](std::size_t index) const {
    return all_words_.subspan(index * words_, words_);
  }

  /// The last of the ascending patterns from `begin` to `end` that is not after `target`. Takes
  /// time logarithmic in its distance from `guess`, if that is not too high.
  [[nodiscard]] std::optional<std::size_t> floor(SignView target, std::size_t begin,
                                                 std::size_t end, std::size_t guess) const {
    std::size_t at = guess;
    if (at < begin || at >= end || is_after(at, target)) {
      at = begin;
      if (is_after(at, target)) {
        return std::nullopt;
      }
    }
    if (target.size() == 1 && at + window < end) {
      const std::size_t skipped = count_in_window(at + 1, target[0]);
      at += skipped;
      if (skipped < window) {
        return at;
      }
    }
    return gallop(target, at, end);
  }

 private:
  /// Most steps are this short, and counting has no branch to mispredict.
  static constexpr std::size_t window = 8;

  /// Takes the width from `target`, where the compiler may know it.
  [[nodiscard]] bool is_after(std::size_t index, SignView target) const {
    return precedes(target, all_words_.subspan(index * target.size(), target.size()));
  }

  [[nodiscard]] std::size_t count_in_window(std::size_t start, Word limit) const {
    std::size_t count = 0;
    for (const Word word : all_words_.subspan(start).first<window>()) {
      count += word <= limit ? 1 : 0;
    }
    return count;
  }

  [[nodiscard]] std::size_t gallop(SignView target, std::size_t at, std::size_t end) const {
    const auto fits = [&](std::size_t index) { return index < end && !is_after(index, target); };
    std::size_t step = 1;
    for (; fits(at + step); step *= 2) {
      at += step;
    }
    for (step /= 2; step > 0; step /= 2) {
      at += fits(at + step) ? step : 0;
    }
    return at;
  }

  SignView all_words_;
  std::size_t words_;
};

}  // namespace dualgraph
