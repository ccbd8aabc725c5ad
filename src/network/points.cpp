#include "dualgraph/points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "dualgraph/error.hpp"
#include "network/point_checks.hpp"

namespace dualgraph {

Points::Points(RowReader reader, std::size_t inputs, std::vector<std::int64_t> rows, Labels labels,
               Origin origin)
    : reader_(std::move(reader)),
      inputs_(inputs),
      rows_(std::move(rows)),
      labels_(std::move(labels)),
      origin_(std::move(origin)) {}

Points::Points(std::vector<double> values, std::size_t inputs, Labels labels)
    : inputs_(inputs), labels_(std::move(labels)) {
  if (inputs == 0 || values.size() % inputs != 0) {
    throw InputError(
        fmt::format("{} values do not make points of {} inputs", values.size(), inputs));
  }
  const auto bad = std::ranges::find_if(values, [](double x) { return !std::isfinite(x); });
  if (const std::size_t at = bad - values.begin(); at < values.size()) {
    throw InputError(fmt::format("value {} of row {} is {}", at % inputs, at / inputs, *bad));
  }
  rows_.resize(values.size() / inputs);
  std::iota(rows_.begin(), rows_.end(), 0);
  if (labels_ && labels_->size() != size()) {
    throw InputError(fmt::format("there are {} labels for {} points", labels_->size(), size()));
  }
  reader_ = [shared = std::make_shared<const std::vector<double>>(std::move(values))](
                std::int64_t row, std::span<double> coordinates) {
    std::copy_n(shared->begin() + row * std::ssize(coordinates), coordinates.size(),
                coordinates.begin());
  };
}

void Points::copy_point(std::size_t number, std::span<double> coordinates) const {
  if (number >= size()) {
    throw InputError(
        fmt::format("{}: has no point {}; there are {}", origin_.name, number, size()));
  }
  require_inputs(*this, coordinates.size());
  reader_(rows_[number], coordinates);
}

std::vector<double> Points::point(std::size_t number) const {
  std::vector<double> coordinates(inputs_);
  copy_point(number, coordinates);
  return coordinates;
}

Points Points::subset(std::span<const std::size_t> numbers) const {
  Points chosen(reader_, inputs_, {}, labels_ ? Labels(std::in_place) : std::nullopt, origin_);
  for (const std::size_t number : numbers) {
    chosen.rows_.push_back(rows_.at(number));
    if (labels_) {
      chosen.labels_->push_back(labels_->at(number));
    }
  }
  return chosen;
}

}  // namespace dualgraph
