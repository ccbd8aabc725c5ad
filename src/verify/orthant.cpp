#include "verify/orthant.hpp"

#include <algorithm>
#include <utility>

namespace dualgraph::verification {

std::optional<Orthant> Orthant::of(const Network& network, IntegerNetwork& integers,
                                   const Domain& domain) {
  if (network.layers().front().is_extremum) {
    return std::nullopt;
  }
  const Coordinates coordinates(integers, domain);
  integers.run(coordinates.inputs,
               {[](std::size_t, const Form&) { return IntegerNetwork::State::removed; },
                [](const Choice&, std::span<const Form>) { return std::nullopt; }});
  Forms layer = integers.first_layer(coordinates.inputs);
  Orthant orthant;
  orthant.width_ = layer.rows.size();
  orthant.neurons_ = network.bits();
  orthant.layer_denominator_ = layer.denominator;
  orthant.input_denominator_ = coordinates.inputs.denominator;
  std::vector<Form>& rows = orthant.rows_;
  rows = std::move(layer.rows);
  rows.insert(rows.end(), coordinates.half_spaces.begin(), coordinates.half_spaces.end());
  for (const Form& row : rows) {
    std::size_t bits = 0;
    for (const Integer& value : std::span(row).subspan(1)) {
      bits = std::max(bits, bit_length(value));
    }
    orthant.bits_.push_back(static_cast<long>(bits));
  }
  const std::size_t candidates = rows.size();
  rows.insert(rows.end(), coordinates.inputs.rows.begin(), coordinates.inputs.rows.end());
  orthant.axes_.resize(coordinates.ranges.size());
  orthant.axis_bits_.resize(coordinates.ranges.size());
  const auto is_unused = [&](std::size_t /*candidate*/, const Axis& axis) {
    return axis.row == no_row;
  };
  for (std::size_t done = 0; done < orthant.axes_.size(); ++done) {
    if (!orthant.pivot_on_largest(orthant.width_, is_unused) &&
        !orthant.pivot_on_largest(candidates, is_unused)) {
      return std::nullopt;
    }
  }
  return orthant;
}

bool Orthant::prefer_active(SignView pattern) {
  const auto is_better = [&](std::size_t neuron, const Axis& axis) {
    return is_active(pattern, neuron) && !(axis.row < width_ && is_active(pattern, axis.row));
  };
  bool has_changed = false;
  while (pivot_on_largest(width_, is_better)) {
    has_changed = true;
  }
  return has_changed;
}

std::size_t Orthant::system_row(std::size_t candidate) const {
  return candidate < width_ ? candidate : neurons_ + candidate - width_;
}

/// About the binary logarithm of the pivot's size, if all the candidates were scaled to the same
/// norm.
long Orthant::size_of_pivot(std::size_t candidate, std::size_t axis) const {
  return static_cast<long>(bit_length(rows_[candidate][axis + 1])) + axis_bits_[axis] -
         bits_[candidate];
}

template <class IsAllowed>
bool Orthant::pivot_on_largest(std::size_t candidates, const IsAllowed& is_allowed) {
  std::optional<std::pair<std::size_t, std::size_t>> best;
  for (std::size_t candidate = 0; candidate < candidates; ++candidate) {
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (is_allowed(candidate, axes_[axis]) && is_non_zero(rows_[candidate][axis + 1]) &&
          (!best || size_of_pivot(candidate, axis) > size_of_pivot(best->first, best->second))) {
        best = {candidate, axis};
      }
    }
  }
  if (best) {
    pivot(best->first, best->second);
  }
  return best.has_value();
}

void Orthant::pivot(std::size_t candidate, std::size_t axis) {
  const Form source = rows_[candidate];
  const std::size_t column = axis + 1;
  for (Form& row : rows_) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (at != column) {
        row[at] *= source[column];
        subtract_product(row[at], row[column], source[at]);
        divide_exactly(row[at], determinant_);
      }
    }
  }
  determinant_ = source[column];
  axes_[axis].row = system_row(candidate);
  axis_bits_[axis] = bits_[candidate];
}

Balls Orthant::enclose_rows(std::size_t first, std::size_t count,
                            const Integer& denominator) const {
  const auto begin = rows_.begin() + static_cast<std::ptrdiff_t>(first);
  Forms forms{{begin, begin + static_cast<std::ptrdiff_t>(count)}, denominator * determinant_};
  for (Form& form : forms.rows) {
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      form[axis + 1] <<= axis_bits_[axis];
    }
  }
  return enclose(forms);
}

void Orthant::start(BallNetwork& network) const {
  network.start(enclose_rows(bits_.size(), rows_.size() - bits_.size(), input_denominator_),
                enclose_rows(0, width_, layer_denominator_));
}

}  // namespace dualgraph::verification
