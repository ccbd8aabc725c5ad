// The options that say how to read DATA. A command may have several data sets, each under the name
// of its operand or option, such as "train" and "test". An option such as --per-class applies to
// all of them, unless --train-per-class overrides it for one.
#pragma once

#include <string>
#include <vector>

#include "commands/arguments.hpp"
#include "dualgraph/network.hpp"
#include "dualgraph/points.hpp"

namespace dualgraph::commands {

/// `options` and those for data, with variants for each of `sets`. A single set needs none.
std::vector<Option> with_data_options(std::vector<Option> options,
                                      const std::vector<std::string>& sets = {});

/// The sets named "train" and "test" take that part of a file that has several, and "around" stands
/// for "train" beside a "test". The columns of "test" are matched with those of "train", and "to"
/// with "from" or "data".
Points load_data(const Invocation& run, const std::string& set, const Network& network);
/// The same for a command that has no use for labels.
Points load_unlabelled(const Invocation& run, const std::string& set, const Network& network);
/// The same without a network, as `read_points` does it.
Points load_points(const Invocation& run, const std::string& set,
                   std::optional<std::size_t> inputs);

}  // namespace dualgraph::commands
