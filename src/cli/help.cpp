#include "cli/help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

namespace dualgraph::cli {

std::string with_flags(std::string message) {
  for (const Command& command : commands::all_commands()) {
    for (const Option& option : options_of(command)) {
      boost::replace_all(message, commands::in_message(option.name), "--" + option.name);
    }
  }
  return message;
}

std::string program_help() {
  std::string help =
      "Usage: [mpirun -n RANKS] dualgraph COMMAND [ARGUMENT...]\n\n"
      "Computes the dual graph of a ReLU network: its regions, and which of them share a facet.\n";
  for (const commands::CommandGroup& group : commands::command_groups()) {
    help += fmt::format("\n{}:\n", group.task);
    for (const Command& command : group.commands) {
      help += fmt::format("  {:<16}{}\n", command.name, command.summary);
    }
  }
  return help +
         "\nThe bin distance between two regions is the fewest facets crossed from one to the "
         "other.\n"
         "A NETWORK is a file: ONNX, Keras, .nnet, safetensors, .npz or JSON.\n"
         "DATA is points, with or without labels: CSV, .npz, .npy, HDF5, MNIST's or CIFAR-10's "
         "files.\n"
         "\n'dualgraph COMMAND --help' gives its options and an example; --version prints the "
         "version.\n"
         "Exit status: 0 done, 1 failed, 2 bad input or usage, 3 stopped and resumable.\n";
}

std::string command_help(const Command& command) {
  std::string help = fmt::format("Usage: dualgraph {} {} [OPTION...]\n\n{}.\n", command.name,
                                 command.usage, command.summary);
  const std::vector<Option> options = options_of(command);
  if (options.front().heading.empty()) {
    help += "\nOptions:\n";
  }
  for (const Option& option : options) {
    if (!option.heading.empty()) {
      help += fmt::format("\n{}:\n", option.heading);
    }
    if (option.help.empty()) {
      continue;
    }
    const std::string letter = option.letter == 0 ? "" : fmt::format("-{},", option.letter);
    help +=
        fmt::format("  {:<4}--{:<24}{}\n", letter, option.name + " " + option.value, option.help);
  }
  return help + fmt::format("\nExample:\n  {}\n", fmt::join(command.example, "\n  "));
}

}  // namespace dualgraph::cli
