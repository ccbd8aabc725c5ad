#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>
#include <system_error>

#include "cli/help.hpp"
#include "cli/progress_line.hpp"
#include "cli/signals.hpp"
#include "commands/invocation.hpp"
#include "core/wording.hpp"
#include "mpi/environment.hpp"
#include "parallel/job.hpp"

namespace dualgraph::cli {
namespace {

using commands::Arguments;
using commands::Invocation;
using commands::Report;

enum Status : std::uint8_t { done = 0, failed = 1, bad_input = 2, stopped = 3 };

constexpr const char* version_line = "dualgraph " DUALGRAPH_VERSION "\n";

/// A command to run, or else a text to print.
struct Request {
  std::string text;
  Report (*run)(const Invocation&) = nullptr;
  std::optional<Arguments> arguments;
};

Request read_request(std::span<const std::string> words) {
  if (words.size() < 2) {
    throw InputError("no command was given; see 'dualgraph --help'");
  }
  const std::string& name = words[1];
  if (name == "--help" || name == "-h" || name == "help") {
    return {program_help(), nullptr, {}};
  }
  if (name == "--version") {
    return {version_line, nullptr, {}};
  }
  const std::optional<Command> command = commands::find_command(name);
  if (!command) {
    throw InputError(fmt::format("'{}' is not a command; see 'dualgraph --help'", name));
  }
  const Arguments arguments = parse_arguments(*command, words.subspan(2));
  if (arguments.flag("help") || arguments.flag("version")) {
    return {arguments.flag("help") ? command_help(*command) : version_line, nullptr, {}};
  }
  // Whatever is missing is refused before any input is read.
  for (const std::string& operand : command->operands) {
    arguments.require(operand);
  }
  if (command->usage.find(" -o ") != std::string::npos && !arguments.flag("count-only")) {
    arguments.require("output");
  }
  return {"", command->run, arguments};
}

/// Returns the text for stdout.
std::string respond(Context context, const Request& request, std::span<const std::string> words) {
  if (!request.arguments) {
    return request.text;
  }
  const Arguments& arguments = *request.arguments;
  ProgressLine progress(stderr, !arguments.flag("quiet"));
  context.on_progress = [&](const ProgressReport& now) { progress.show(now); };
  context.on_note = [&](const std::string& note) { progress.note(with_flags(note)); };
  if (arguments.text("checkpoint")) {
    context.should_stop = is_stop_asked;
  }
  context.command_line = quoted_for_shell(words);
  Invocation run(arguments, std::move(context));
  run.spell_options = with_flags;
  const Report report = request.run(run);
  return arguments.flag("json") ? report.json() : report.text();
}

void print_result(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw Error("cannot print the result: " + std::generic_category().message(errno));
  }
}

/// An exception other than Error is thrown on one rank only. Nothing catches it, so that no
/// destructor makes a collective call that the other ranks would never join.
[[noreturn]] void abort_on_stray_exception() {
  try {
    if (const std::exception_ptr stray = std::current_exception()) {
      std::rethrow_exception(stray);
    }
  } catch (const std::bad_alloc&) {
    abort_job("out of memory");
  } catch (const std::exception& error) {
    abort_job(on_one_line(error.what()));
  } catch (...) {
    abort_job("an exception of unknown type");
  }
  std::abort();
}

Status run_on_all_ranks(std::span<const std::string> words) {
  // MPI can take seconds to start, and a stop signal must find the program ready by then.
  Request request;
  std::exception_ptr refusal;
  try {
    request = read_request(words);
  } catch (const std::exception&) {
    refusal = std::current_exception();
  }
  set_up_signals(request.arguments && request.arguments->text("checkpoint"));
  const MpiEnvironment mpi;
  const Context context{.ranks = mpi.ranks()};
  const Team& ranks = processes_of(context);
  try {
    ranks.share_failure(refusal);
    const std::string result = respond(context, request, words);
    ranks.together([&] { print_result(ranks.is_root() ? result : ""); });
    return done;
  } catch (const Error& error) {
    // The launcher kills every rank once one has failed, so none may end before this is printed.
    ranks.together([&] {
      if (ranks.is_root()) {
        std::fprintf(stderr, "dualgraph: %s\n", on_one_line(with_flags(error.what())).c_str());
      }
    });
    if (dynamic_cast<const Stopped*>(&error) != nullptr) {
      return stopped;
    }
    return error.kind() == ErrorKind::bad_input ? bad_input : failed;
  }
}

}  // namespace
}  // namespace dualgraph::cli

// NOLINTNEXTLINE(bugprone-exception-escape): the terminate handler reports it.
int main(int argc, char** argv) {
  std::set_terminate(dualgraph::cli::abort_on_stray_exception);
  return dualgraph::cli::run_on_all_ranks(std::vector<std::string>(argv, argv + argc));
}
