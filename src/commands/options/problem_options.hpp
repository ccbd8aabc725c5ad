// The options of every command that reads a network.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/command.hpp"
#include "dualgraph/graph.hpp"
#include "dualgraph/network.hpp"

namespace dualgraph::commands {

/// A command's own options, then those for reading a network.
std::vector<Option> with_network_options(std::vector<Option> options);
/// The same, and those that choose a domain. A slice needs the options for data too.
std::vector<Option> with_problem_options(std::vector<Option> options);

std::optional<double> leaky_slope(const Arguments& arguments);
std::optional<Domain> box_option(const Arguments& arguments, std::size_t inputs);

/// Reads the network that an operand names, with the domain that the options choose.
Problem load_problem(const Invocation& run, const std::string& operand = "network");
/// The same, but of the options for a domain it takes only the slice.
Problem load_sliced_network(const Invocation& run, const std::string& operand);

/// What the operand "network" names, if it may be a graph too.
struct NetworkOrGraph {
  Problem problem;
  std::optional<Graph> graph = {};
};
/// A graph brings its own network and domain, so it refuses the options that would change them.
NetworkOrGraph load_network_or_graph(const Invocation& run, bool needs_graph = false);

/// The first lines of a report on a network.
Report problem_report(const Invocation& run, const Problem& problem);
Report network_or_graph_report(const Invocation& run, const NetworkOrGraph& input);

}  // namespace dualgraph::commands
