#include "commands/options/data_arguments.hpp"

#include <fmt/format.h>

#include <array>

#include "commands/invocation.hpp"

namespace dualgraph::commands {
namespace {

PointsOptions data_options(const Arguments& arguments, const std::string& set) {
  using Choices = std::array<std::string_view, 3>;
  const auto key = [&](const std::string& name) {
    // With a slice, plain options such as --scale apply to its points alone, since the other sets
    // hold coordinates in the slice.
    const bool is_in_slice = set != "slice" && arguments.has("slice");
    return is_in_slice || arguments.has(set + "-" + name) ? set + "-" + name : name;
  };
  PointsOptions options;
  options.path = arguments.required(set);
  if (set == "train" || set == "test") {
    options.usual_part = set;
  } else if (set == "around" && arguments.has("test")) {
    options.usual_part = "train";
  }
  for (const auto& [name, text] : {std::pair{"part", &options.part},
                                   {"array", &options.array},
                                   {"labels", &options.labels},
                                   {"ignore", &options.ignore},
                                   {"classes", &options.classes},
                                   {"rows", &options.rows},
                                   {"shape", &options.shape},
                                   {"scale", &options.scale},
                                   {"mean", &options.mean},
                                   {"std", &options.deviation}}) {
    *text = arguments.text(key(name)).value_or(*text);
  }
  options.header = arguments.choice<HeaderRow>(key("header"), Choices{"auto", "yes", "no"});
  options.decimal =
      arguments.choice<DecimalMark>(key("decimal"), Choices{"auto", "point", "comma"});
  options.channels =
      arguments.choice<ChannelOrder>(key("channels"), Choices{"auto", "first", "last"});
  options.per_class = arguments.count(key("per-class"));
  options.transpose = arguments.flag(key("transpose"));
  options.shrink = arguments.count(key("shrink")).value_or(1);
  // The second set of a pair takes the column order of the first. A slice is in no pair, since
  // other points are coordinates in it.
  for (const auto& [first, second] :
       {std::pair{"train", "test"}, {"around", "test"}, {"from", "to"}, {"data", "to"}}) {
    if (set == second && arguments.held<std::string>(first) != nullptr) {
      options.columns_like = std::make_shared<PointsOptions>(data_options(arguments, first));
    }
  }
  return options;
}

}  // namespace

std::vector<Option> with_data_options(std::vector<Option> options,
                                      const std::vector<std::string>& sets) {
  const std::vector<Option> shared{
      {"part", "NAME", "the part of a file or folder, such as train or test"},
      {"array", "NAME", "the array of points in an .npz or HDF5 file"},
      {"labels", "WHICH", "from a file, an array, a column (name, number, first, last) or none"},
      {"header", "auto|yes|no", "whether a table starts with a row of column names"},
      {"decimal", "MARK", "a table's decimal mark: auto, point or comma"},
      {"ignore", "COLUMN,...", "columns of a table to leave out"},
      {"classes", "LIST", "keep these classes (as 1-15 or 3,5), renumbered from 0"},
      {"per-class", "N", "keep the first N points of each class"},
      {"rows", "LIST", "then keep these rows (as 0,1,2 or 0-99)"},
      {"shape", "LIST", "the shape of a point that is stored flat, as 3,32,32"},
      {"transpose", "", "swap the rows and columns of images, as EMNIST needs"},
      {"shrink", "K", "replace K x K pixels by their mean: 2 turns 28 into 14"},
      {"scale", "FACTOR", "multiply by a number or a fraction, as 1/255"},
      {"mean", "LIST", "then subtract this: one value, or one per channel"},
      {"std", "LIST", "then divide by this"},
      {"channels", "ORDER", "where the network takes an image's channels: auto, first or last"}};
  options = with_section(std::move(options), "How to read DATA", shared);
  for (const std::string& set : sets) {
    for (const Option& option : shared) {
      const std::string help =
          fmt::format("--rows for '{0}' alone; so too --{0}-part and the rest", set);
      options.push_back({set + "-" + option.name, option.value, option.name == "rows" ? help : ""});
    }
  }
  return options;
}

Points load_data(const Invocation& run, const std::string& set, const Network& network) {
  const auto* points = run.arguments.held<Points>(set);
  return points != nullptr ? *points
                           : read_points(data_options(run.arguments, set), network, run.context);
}

Points load_unlabelled(const Invocation& run, const std::string& set, const Network& network) {
  if (const auto* points = run.arguments.held<Points>(set)) {
    return *points;
  }
  PointsOptions options = data_options(run.arguments, set);
  options.needs_labels = false;
  return read_points(options, network, run.context);
}

Points load_points(const Invocation& run, const std::string& set,
                   std::optional<std::size_t> inputs) {
  const auto* points = run.arguments.held<Points>(set);
  return points != nullptr ? *points
                           : read_points(data_options(run.arguments, set), inputs, run.context);
}

}  // namespace dualgraph::commands
