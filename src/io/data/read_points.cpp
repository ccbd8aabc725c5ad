// Data sets from files. Every process reads the whole set for itself.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/about.hpp"
#include "io/data/point_transform.hpp"
#include "io/data/selection.hpp"
#include "io/hdf5/hdf5.hpp"
#include "parallel/job.hpp"

namespace dualgraph {
namespace {

std::size_t values_per_point(const Shape& stored, const DataOptions& options) {
  const std::size_t values = stored.empty() ? 1 : size_of({stored.begin() + 1, stored.end()});
  const std::size_t shrink = std::max<std::size_t>(options.shrink, 1);
  return std::max<std::size_t>(values / shrink / shrink, 1);
}

/// Gives the points' array a first axis that counts them.
void add_point_axis(Shape& shape, const Shape& input) {
  const std::size_t inputs = size_of(input);
  if (shape.size() <= 1 && size_of(shape) == 0) {
    shape = {0, inputs};
  } else if (shape.empty() ||
             (shape[0] > 1 && size_of(shape) == inputs && (shape.size() == 1 || shape == input))) {
    shape.insert(shape.begin(), 1);
  }
  if (size_of({shape.begin() + 1, shape.end()}) == 0) {
    throw InputError(fmt::format("the points have no values: their shape is {}", describe(shape)));
  }
  if (shape.size() == 2 && shape[0] == inputs && shape[1] > inputs + 1 && shape[1] % inputs != 0) {
    throw InputError(fmt::format(
        "has the shape {}, but a point needs {} values; each point must be a row, not a column",
        describe(shape), inputs));
  }
}

void require_finite(const PackedArray& points, std::size_t row_values,
                    std::span<const std::int64_t> rows) {
  std::vector<double> values;
  for (const std::int64_t row : rows) {
    points.decode(row * row_values, row_values, values);
    const auto bad = std::ranges::find_if(values, [](double x) { return !std::isfinite(x); });
    if (bad != values.end()) {
      throw InputError(fmt::format("value {} of row {} is {}{}", bad - values.begin(), row, *bad,
                                   std::isnan(*bad) ? ", which stands for a missing value" : ""));
    }
  }
}

std::string name_in_messages(const DataOptions& options) {
  return is_typed_point(options.path) ? "the typed point" : options.path;
}

/// The values stay as the file has them, and a point is converted when it is asked for.
Points as_points(StoredData& stored, const DataOptions& options, const Shape& input) {
  const Shape row_shape(stored.points.shape.begin() + 1, stored.points.shape.end());
  const std::size_t row_values = size_of(row_shape);
  const auto transform =
      std::make_shared<const PointTransform>(row_shape, input, options, stored.notes);
  ChosenRows chosen = choose_rows(stored, options);
  if (stored.points.type.bytes > 1) {
    require_finite(stored.points, row_values, chosen.rows);
  }
  const auto points = std::make_shared<const PackedArray>(std::move(stored.points));
  const auto reader = [=](std::int64_t row, std::span<double> coordinates) {
    std::vector<double> values;
    points->decode(row * row_values, row_values, values);
    transform->apply(values, coordinates);
  };
  return {reader,
          size_of(input),
          std::move(chosen.rows),
          stored.labels ? Points::Labels(std::move(chosen.labels)) : std::nullopt,
          {name_in_messages(options), stored.files, chosen.of_other_classes}};
}

/// Such as x, y, z or x1, x2, x3: names that say no more than the positions do.
bool are_generic_names(std::span<const std::string> names) {
  const auto stem = [](const std::string& name) {
    return name.substr(0, name.size() == 1 ? 0 : name.find_last_not_of("0123456789") + 1);
  };
  const auto is_break = [&](const std::string& a, const std::string& b) {
    return stem(a) != stem(b) || std::pair(a.size(), a) > std::pair(b.size(), b);
  };
  return std::ranges::adjacent_find(names, is_break) == names.end();
}

/// A network has no names for its inputs, so only the user can tell whether the order is right.
void note_column_order(StoredData& stored) {
  constexpr std::size_t most_shown = 6;
  const std::span<const std::string> names = stored.columns;
  if (!are_generic_names(names)) {
    stored.notes.push_back(
        fmt::format("the inputs are the columns {:.40}{}, in this order",
                    fmt::join(names.first(std::min(names.size(), most_shown)), ", "),
                    names.size() > most_shown ? ", ..." : ""));
  }
}

/// `input` is the shape that every point gets. If it is empty, the points keep their size.
Points read_shaped(DataOptions options, const Shape& input, const Context& context) {
  const Team& processes = processes_of(context);
  return processes.together([&] {
    auto lock = hdf5::lock();
    const std::size_t inputs = input.empty() ? any_inputs : size_of(input);
    if (options.columns_like) {
      options.column_order = read_column_names({*options.columns_like}, size_of(input));
    }
    if (options.column_order) {
      // Without a network, the two sets need not lie in one space.
      options.column_order->allows_others = !options.is_for_network;
    }
    const std::string name = name_in_messages(options);
    StoredData stored = about(name, [&] { return read_stored_data(options, inputs); });
    Points points = about(name, [&] {
      const Shape shape =
          input.empty() ? Shape{values_per_point(stored.points.shape, options)} : input;
      add_point_axis(stored.points.shape, shape);
      return as_points(stored, options, shape);
    });
    if (options.is_for_network && !options.column_order) {
      note_column_order(stored);
    }
    lock.unlock();  // A callback may wait for another thread.
    for (const std::string& note : stored.notes) {
      if (processes.is_root() && context.on_note) {
        context.on_note(fmt::format("{}: {}", name, note));
      }
    }
    return points;
  });
}

}  // namespace

Points read_points(const PointsOptions& options, const Network& network, const Context& context) {
  return read_shaped({options}, network.input_shape(), context);
}

Points read_points(const PointsOptions& options, std::optional<std::size_t> inputs,
                   const Context& context) {
  if (inputs == 0U) {
    throw InputError("a point needs at least 1 input");
  }
  DataOptions reading{options};
  reading.is_for_network = false;
  if (inputs && options.labels.empty() && options.classes.empty() && !options.per_class) {
    reading.labels = "none";
  }
  return read_shaped(reading, inputs ? Shape{*inputs} : Shape(), context);
}

}  // namespace dualgraph
