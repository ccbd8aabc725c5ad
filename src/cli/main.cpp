#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "cli/arguments.hpp"
#include "cli/report.hpp"
#include "cli/wording.hpp"
#include "dualgraph/error.hpp"
#include "dualgraph/limits.hpp"
#include "parallel/communicator.hpp"
#include "parallel/environment.hpp"

namespace dualgraph::cli {
namespace {

enum Status : std::uint8_t { done = 0, failed = 1, bad_input = 2, stopped = 3 };

constexpr const char* version_line = "dualgraph " DUALGRAPH_VERSION "\n";

/// Does what the words ask, and returns the text for stdout.
std::string respond(const Communicator& ranks, std::span<const std::string> words) {
  if (words.size() < 2) {
    throw InputError("no command was given; see 'dualgraph --help'");
  }
  const std::string& name = words[1];
  if (name == "--help" || name == "-h" || name == "help") {
    return program_help();
  }
  if (name == "--version") {
    return version_line;
  }
  const std::vector<Command> commands = all_commands();
  const Command* command = find_command(commands, name);
  if (command == nullptr) {
    throw InputError(fmt::format("'{}' is not a command; see 'dualgraph --help'", name));
  }
  const Arguments arguments = ranks.together([&] { return Arguments(*command, words.subspan(2)); });
  if (arguments.flag("help") || arguments.flag("version")) {
    return arguments.flag("help") ? command_help(*command) : version_line;
  }
  const Report report = command->run(
      {ranks, arguments, quoted_for_shell(words), ranks.is_root() && !arguments.flag("quiet")});
  return arguments.flag("json") ? report.json() : report.text();
}

void print_result(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw Error("cannot print the result: " + std::generic_category().message(errno));
  }
}

void print_error(const std::exception& error) {
  std::fprintf(stderr, "dualgraph: %s\n", on_one_line(error.what()).c_str());
}

Status run_on_all_ranks(std::span<const std::string> words) {
  const Communicator ranks;
  try {
    const std::string result = respond(ranks, words);
    ranks.together([&] { print_result(ranks.is_root() ? result : ""); });
    return done;
  } catch (const Error& error) {
    // The launcher kills every rank once one has failed, so none may end before this is printed.
    ranks.together([&] {
      if (ranks.is_root()) {
        print_error(error);
      }
    });
    if (dynamic_cast<const Stopped*>(&error) != nullptr) {
      return stopped;
    }
    return dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : failed;
  } catch (const std::exception& error) {
    // The other ranks may know nothing of this. Ending MPI in order would wait for them.
    print_error(error);
    std::_Exit(failed);
  }
}

}  // namespace
}  // namespace dualgraph::cli

int main(int argc, char** argv) {
  try {
    const dualgraph::MpiEnvironment mpi;
    return dualgraph::cli::run_on_all_ranks(std::vector<std::string>(argv, argv + argc));
  } catch (const std::exception& error) {
    dualgraph::cli::print_error(error);
    return dualgraph::cli::failed;
  }
}
