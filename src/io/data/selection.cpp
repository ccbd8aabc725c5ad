#include "io/data/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/containers/refuse.hpp"

namespace dualgraph {
namespace {

/// Reads labels [N], [N, 1] or one-hot [N, K]. Other values, as of a regression, give nothing.
std::optional<std::vector<std::int64_t>> class_numbers(const PackedArray& labels,
                                                       std::size_t points) {
  if (labels.shape.empty() ? points != 1
                           : labels.shape[0] != points && size_of(labels.shape) != points) {
    refuse("has {} points, but labels of the shape {}", points, describe(labels.shape));
  }
  const std::size_t width = points == 0 ? 1 : size_of(labels.shape) / points;
  std::vector<std::int64_t> numbers;
  std::vector<double> row;
  for (std::size_t point = 0; point < points; ++point) {
    labels.decode(point * width, width, row);
    const auto one = std::ranges::find(row, 1);
    if (width == 1 && is_whole(row[0])) {
      numbers.push_back(static_cast<std::int64_t>(row[0]));
    } else if (one != row.end() && std::ranges::count(row, 0) + 1 == std::ssize(row)) {
      numbers.push_back(one - row.begin());
    } else {
      return std::nullopt;
    }
  }
  return numbers;
}

/// A word that no point has joins `label_names`, so that the classes after it keep their numbers.
std::vector<std::int64_t> places_of_words(StoredData& data, const std::string& list) {
  std::vector<std::string>& names = data.label_names;
  const std::int64_t in_use = std::ssize(names);
  std::vector<std::int64_t> places;
  for (const std::string& name : parse_list("classes", list)) {
    places.push_back(std::ranges::find(names, name) - names.begin());
    if (places.back() == std::ssize(names)) {
      names.push_back(name);
      data.notes.push_back(fmt::format("no point has the label '{}'", name));
    }
  }
  if (std::ranges::none_of(places, [&](std::int64_t place) { return place < in_use; })) {
    refuse("no point has a label among '{}'; the first has '{}'", list, names[0]);
  }
  return places;
}

/// The new number of each class that is kept.
std::map<std::int64_t, std::int64_t> renumbering(StoredData& data, const std::string& list) {
  const std::vector<std::int64_t> kept =
      data.label_names.empty() ? parse_integers("classes", list) : places_of_words(data, list);
  std::map<std::int64_t, std::int64_t> numbers;
  for (const std::int64_t label : kept) {
    if (!numbers.emplace(label, numbers.size()).second) {
      refuse("`classes` lists a class twice");
    }
  }
  return numbers;
}

ChosenRows choose_by_class(StoredData& data, std::span<const std::int64_t> labels,
                           const DataOptions& options) {
  const bool keeps_all = options.classes.empty();
  const auto numbers =
      keeps_all ? std::map<std::int64_t, std::int64_t>() : renumbering(data, options.classes);
  ChosenRows chosen;
  std::map<std::int64_t, std::uint64_t> seen;
  for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
    const std::int64_t label = labels[row];
    if (!keeps_all && !numbers.contains(label)) {
      ++chosen.of_other_classes;
    } else if (seen[label]++ < options.per_class.value_or(labels.size())) {
      chosen.rows.push_back(row);
      chosen.labels.push_back(keeps_all ? label : numbers.at(label));
    }
  }
  return chosen;
}

ChosenRows pick(const ChosenRows& all, const std::string& list) {
  ChosenRows picked{{}, {}, all.of_other_classes};
  for (const std::int64_t row : parse_integers("rows", list)) {
    if (row < 0 || row >= std::ssize(all.rows)) {
      refuse("`rows` asks for row {}, but the {} rows count from 0", row, all.rows.size());
    }
    picked.rows.push_back(all.rows[row]);
    if (!all.labels.empty()) {
      picked.labels.push_back(all.labels[row]);
    }
  }
  return picked;
}

}  // namespace

ChosenRows choose_rows(StoredData& data, const DataOptions& options) {
  const std::size_t points = data.points.shape[0];
  const auto labels = data.labels ? class_numbers(*data.labels, points) : std::nullopt;
  if (data.labels && !labels) {
    data.labels.reset();
    data.notes.emplace_back("the labels are neither whole numbers nor one-hot, and are not used");
  }
  if (!data.label_names.empty() && labels && options.classes.empty() && options.is_for_network &&
      options.needs_labels) {
    refuse(
        "the labels are words such as '{}'; list them in the order of the network's outputs with "
        "`classes`, or give `labels` none",
        data.label_names[0]);
  }
  ChosenRows chosen;
  if (labels) {
    chosen = choose_by_class(data, *labels, options);
  } else if (!options.classes.empty() || options.per_class) {
    refuse("has no class labels, which `classes` and `per_class` need");
  } else {
    std::generate_n(std::back_inserter(chosen.rows), points,
                    [row = std::int64_t{0}]() mutable { return row++; });
  }
  return options.rows.empty() ? chosen : pick(chosen, options.rows);
}

}  // namespace dualgraph
