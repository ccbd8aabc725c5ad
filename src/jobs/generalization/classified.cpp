#include "jobs/generalization/classified.hpp"

#include <algorithm>
#include <cmath>

#include "core/sign_vector.hpp"
#include "parallel/for_each.hpp"
#include "parallel/team.hpp"

namespace dualgraph {

std::uint64_t Classified::correct_points() const {
  std::uint64_t count = 0;
  for (std::size_t point = 0; point < size(); ++point) {
    count += is_correct(point) ? 1 : 0;
  }
  return count;
}

std::optional<double> Classified::chance_if_near(std::size_t classes) const {
  if (correct_points() == size()) {
    return std::nullopt;
  }
  const auto points = static_cast<double>(size());
  std::vector<double> shares(classes);
  for (const std::int32_t label : labels) {
    shares[label] += 1 / points;
  }
  // Chance is the accuracy of the same predictions in a random order, which is what Cohen's kappa
  // compares with. It says nothing if all labels are the same.
  double chance = 0;
  for (const std::int32_t guess : predicted) {
    chance += shares[guess] / points;
  }
  if (std::ranges::count(labels, labels.front()) == std::ssize(labels)) {
    chance = 1 / static_cast<double>(classes);
  }
  const double slight = std::min((1 - chance) / 10, 2 * chance);
  const double noise = 2 * std::sqrt(chance * (1 - chance) / points);
  const double accuracy = static_cast<double>(correct_points()) / points;
  return accuracy <= chance + std::max(slight, noise) ? std::optional(chance) : std::nullopt;
}

PointSource counted_points(const Points& data, const Advance& advance) {
  return [&data, &advance](std::uint64_t row, std::span<double> point) {
    data.copy_point(row, point);
    advance(1);
  };
}

Classified classify(const Job& job, const Network& network, const Points& data, Winner winner) {
  const Team& ranks = job.ranks();
  require_inputs(data, network.inputs());
  constexpr std::size_t batch_outputs = 1 << 18;
  const std::size_t outputs = network.outputs();
  const std::uint64_t batch = std::max<std::size_t>(batch_outputs / outputs, 240);
  const RowRange rows = own_rows(ranks, data.size());
  const Advance advance = job.watch({"classified", "points"}, data.size(), ranks.size());
  Classified result;
  ranks.together([&] {
    result.labels = class_labels(data, classes_of(network));
    result.own_patterns.reserve(rows.count * bytes_for(network.bits()));
    for (std::uint64_t done = 0; done < rows.count; done += batch) {
      const Evaluation part =
          evaluate(network, {rows.first + done, std::min(batch, rows.count - done)},
                   counted_points(data, advance), winner);
      std::ranges::copy(part.predicted, std::back_inserter(result.predicted));
      std::ranges::copy(part.patterns, std::back_inserter(result.own_patterns));
      for (std::size_t at = 0; at < part.outputs.size(); at += outputs) {
        result.margins.push_back(margin_of(std::span(part.outputs).subspan(at, outputs), winner));
      }
    }
  });
  result.predicted = ranks.concatenate<std::int32_t>(result.predicted).items;
  result.margins = ranks.concatenate<double>(result.margins).items;
  return result;
}

ClassSearch generalization_search(const Classified& train, const Classified& test) {
  ClassSearch search;
  for (std::size_t point = 0; point < train.size(); ++point) {
    search.classes.push_back(train.is_correct(point) ? train.labels[point] : no_class);
  }
  for (std::size_t point = 0; point < test.size(); ++point) {
    search.queries.push_back({point, test.labels[point]});
  }
  for (std::size_t point = 0; point < test.size(); ++point) {
    if (!test.is_correct(point)) {
      search.queries.push_back({point, test.predicted[point]});
    }
  }
  return search;
}

}  // namespace dualgraph
