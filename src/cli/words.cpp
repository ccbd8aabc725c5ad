#include "cli/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/cmdline.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <filesystem>

#include "cli/config_file.hpp"
#include "core/text.hpp"
#include "dualgraph/error.hpp"
#include "dualgraph/files.hpp"

namespace dualgraph::cli {
namespace {

namespace po = boost::program_options;

po::options_description describe_to_boost(std::span<const Option> options) {
  po::options_description description;
  for (const Option& option : options) {
    const std::string names = option.letter == 0 ? option.name : option.name + ',' + option.letter;
    description.add_options()(names.c_str(), new po::untyped_value(option.value.empty()));
  }
  return description;
}

/// Takes `--flag=false`, which overrides a config file, before Boost can refuse it.
std::vector<std::string> take_valued_flags(std::span<const std::string> words,
                                           std::span<const Option> options, Settings& settings) {
  const auto end_of_options = std::ranges::find(words, "--");
  std::vector<std::string> rest;
  for (const std::string& word : std::span(words.begin(), end_of_options)) {
    const auto flag = std::ranges::find_if(options, [&](const Option& option) {
      return option.value.empty() && word.starts_with("--" + option.name + "=");
    });
    if (flag == options.end()) {
      rest.push_back(word);
    } else {
      add_setting(settings, *flag, word.substr(word.find('=') + 1));
    }
  }
  rest.insert(rest.end(), end_of_options, words.end());
  return rest;
}

/// Boost would read `-output` as `-o utput`, and `-o --json` as a file's name.
void refuse_misread_option(const po::option& parsed) {
  const std::vector<std::string>& words = parsed.original_tokens;
  if (!words.empty() && !words[0].starts_with("--") && words[0].size() > 2) {
    throw InputError(fmt::format("unrecognised option '{}'", words[0]));
  }
  if (words.size() > 1 && words[1].starts_with("--")) {
    throw InputError(fmt::format("the option '{}' needs a value", words[0]));
  }
}

Settings parse_words(const Command& command, std::span<const std::string> words,
                     std::vector<std::string>& repeated) {
  const std::vector<Option> options = options_of(command);
  const po::options_description description = describe_to_boost(options);
  Settings settings;
  const po::parsed_options all =
      po::command_line_parser(take_valued_flags(words, options, settings))
          .options(description)
          .style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing)
          .run();
  std::size_t operands = 0;
  for (const po::option& parsed : all.options) {
    if (parsed.position_key < 0) {
      refuse_misread_option(parsed);
      add_setting(settings, *std::ranges::find(options, parsed.string_key, &Option::name),
                  parsed.value.empty() ? "true" : parsed.value[0]);
    } else if (command.repeats_last_operand && operands + 1 == command.operands.size()) {
      repeated.push_back(parsed.value.at(0));
    } else if (operands < command.operands.size()) {
      add_setting(settings, {command.operands[operands++], "FILE", ""}, parsed.value.at(0));
    } else {
      throw InputError(fmt::format("unexpected argument '{}'", parsed.value.at(0)));
    }
  }
  return settings;
}

}  // namespace

commands::Arguments parse_arguments(const Command& command, std::span<const std::string> words) {
  Settings settings;
  std::vector<std::string> repeated;
  try {
    settings = parse_words(command, words, repeated);
  } catch (const po::error& error) {
    throw InputError(fmt::format("{}; see 'dualgraph {} --help'", error.what(), command.name));
  }
  const auto given = [&](const char* name) {
    return settings.contains(name) ? settings[name] : "";
  };
  if (const std::string file = given("config"); !file.empty() && given("help") != "true") {
    settings.merge(read_config_file(file, command));
    if (std::error_code absent; std::filesystem::equivalent(given("output"), file, absent)) {
      throw InputError(
          fmt::format("cannot write {}: it is the config file of this job", given("output")));
    }
  }
  commands::Arguments arguments(command);
  for (const auto& [name, word] : settings) {
    arguments.set(name, {word, fmt::format("'{}'", word), true});
  }
  if (!repeated.empty()) {
    std::vector<ResultSource> files;
    std::ranges::transform(repeated, std::back_inserter(files), result_file);
    arguments.set(command.operands.back(), {files});
  }
  return arguments;
}

std::vector<Option> options_of(const Command& command) {
  return commands::with_section(
      command.options, "Options of every command",
      {{"config", "FILE", "read options from 'key = value' lines; the command line wins"},
       {"threads", "N", "threads per process (default: all cores; 1 under mpirun or srun)"},
       {"json", "", "print the result as one JSON object"},
       {"quiet", "", "print no progress", 'q'},
       {"help", "", "print this help", 'h'},
       {"version", "", "print the version"}});
}

void add_setting(Settings& settings, const Option& option, std::string_view value) {
  if (value.empty()) {
    throw InputError(fmt::format("'{}' has an empty value", option.name));
  }
  if (option.value.empty()) {
    const std::string word = lower_case(value);
    const bool is_on = word == "true" || word == "yes" || word == "on" || word == "1";
    if (!is_on && word != "false" && word != "no" && word != "off" && word != "0") {
      throw InputError(fmt::format("'{}' must be true or false, not '{}'", option.name, value));
    }
    value = is_on ? "true" : "false";
  }
  if (settings.emplace(option.name, value).first->second != value) {
    throw InputError(fmt::format("'{}' is given twice, with different values", option.name));
  }
}

std::string quoted_for_shell(std::span<const std::string> words) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
  std::string line;
  for (const std::string& word : words) {
    const std::string_view quote =
        word.empty() || word.find_first_not_of(plain) != std::string::npos ? "'" : "";
    line.append(line.empty() ? "" : " ").append(quote);
    for (const char character : word) {
      line += character == '\'' ? R"('\'')" : std::string(1, character);
    }
    line += quote;
  }
  return line;
}

}  // namespace dualgraph::cli
