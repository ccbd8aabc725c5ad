// The neurons of the extrema as rounded rows. Ties are the ordinary case here, and no error bound
// can prove one. A window behind a ReLU often holds only zeros, or zeros and one active value whose
// comparisons repeat that ReLU's hyperplane. A plain background gives equal functions. So each
// comparison says whether it is such a tie, and the cells need no geometry for those.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "arrangement/rounded_maps.hpp"

namespace dualgraph {

class Comparisons {
 public:
  /// Says in exact arithmetic whether a neuron is zero all over the chart.
  using IsZero = std::function<bool(std::size_t)>;

  /// The network and the maps must outlive this.
  Comparisons(const Network& network, RoundedMaps& rounded, IsZero is_zero);

  /// The rounded rows of the layer's source must be up to date.
  void update(const Layer& layer, SignView signs);
  [[nodiscard]] const RoundedRows& rows(const Layer& layer) const { return rows_[layer.node]; }

  /// The neurons whose sign follows from those of earlier layers, and that sign.
  [[nodiscard]] SignView implied() const { return implied_; }
  [[nodiscard]] SignView implied_signs() const { return implied_signs_; }
  /// For such a neuron: the active ReLU of which it is a multiple. With none, it is zero.
  [[nodiscard]] std::optional<std::size_t> repeated(std::size_t neuron) const {
    return repeated_[neuron] != no_neuron ? std::optional(repeated_[neuron]) : std::nullopt;
  }
  /// Given the other neurons that are zero on a face, this sets the implied ones that are.
  void add_implied_zeros(std::span<Word> zero) const;

 private:
  static constexpr std::size_t no_neuron = std::numeric_limits<std::size_t>::max();

  struct Tie {
    std::size_t repeated = no_neuron;
    bool is_positive = false;
  };

  [[nodiscard]] std::optional<Tie> trace(std::size_t node, Choice::Operands values,
                                         SignView signs) const;
  void compare(const Layer& layer, std::size_t neuron, Choice::Operands values, SignView signs);

  const Network& network_;
  RoundedMaps& rounded_;
  IsZero is_zero_;
  std::vector<RoundedRows> rows_;  ///< by node
  SignVector signs_;               ///< each layer's, when it was last updated
  SignVector implied_;
  SignVector implied_signs_;
  std::vector<std::size_t> repeated_;
};

}  // namespace dualgraph
