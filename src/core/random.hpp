#pragma once

#include <cstdint>
#include <random>

namespace dualgraph {

/// The same numbers with every standard library, whose distributions differ. Each stream of a seed
/// is independent, so a piece of work can have its own, whichever rank does it.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}
  Random(std::uint64_t seed, std::uint64_t stream) {
    std::seed_seq words{seed, seed >> 32U, stream, stream >> 32U};
    engine_.seed(words);
  }

  /// From `lower` up to `upper`.
  double between(double lower, double upper) {
    return lower + (upper - lower) * (static_cast<double>(engine_() >> 11U) * 0x1p-53);
  }
  std::uint64_t below(std::uint64_t end) { return engine_() % end; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace dualgraph
