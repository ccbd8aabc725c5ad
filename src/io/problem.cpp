#include "io/problem.hpp"

#include "dualgraph/error.hpp"
#include "io/network_file.hpp"
#include "parallel/communicator.hpp"

namespace dualgraph {
namespace {

Domain chosen_domain(const ProblemOptions& options, LoadedNetwork& loaded) {
  const std::size_t inputs = loaded.network.inputs();
  if (options.domain_file || options.domain_branch) {
    throw InputError("domain files are not supported");
  }
  return options.box ? parse_box(*options.box, inputs)
                     : loaded.domain.value_or(Domain::unbounded(inputs));
}

}  // namespace

Problem load_problem(const Communicator& ranks, const ProblemOptions& options) {
  return ranks.together([&] {
    LoadedNetwork loaded = load_network_file(options.network, {options.leaky_slope});
    Domain domain = chosen_domain(options, loaded);
    if (ranks.is_root() && options.on_notice) {
      for (const std::string& notice : loaded.notices) {
        options.on_notice(notice);
      }
    }
    return Problem{std::move(loaded.network), std::move(domain)};
  });
}

std::vector<std::filesystem::path> input_files(const ProblemOptions& options) {
  std::vector files{options.network};
  if (options.domain_file) {
    files.push_back(*options.domain_file);
  }
  return files;
}

}  // namespace dualgraph
