// A network and its domain from files. Every process reads them for itself.

#include <algorithm>

#include "dualgraph/files.hpp"
#include "io/domains/domain_choice.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/networks/network_file.hpp"
#include "parallel/job.hpp"

namespace dualgraph {

Problem read_problem(const ProblemOptions& options, const Context& context) {
  Context noting = context;
  noting.on_note = [&](const std::string& note) {
    for (const auto& show : {options.on_notice, context.on_note}) {
      if (show) {
        show(note);
      }
    }
  };
  const Team& processes = processes_of(context);
  DomainChoice choice{{}, {}, options.domain_file, options.domain_branch};
  Problem whole = processes.together([&] {
    auto lock = hdf5::lock();
    LoadedNetwork loaded =
        load_network_file(options.network, {options.leaky_slope, options.tensor});
    lock.unlock();  // A callback may wait for another thread.
    if (!options.slice.empty()) {
      loaded.network = sliced(loaded.network, options.slice);
      loaded.domain.reset();
    }
    Problem problem{std::move(loaded.network)};
    problem.domain = loaded.domain.value_or(problem.domain);
    problem.files = options.other_inputs;
    problem.files.push_back(options.network);
    std::ranges::copy(loaded.weight_files, std::back_inserter(problem.files));
    if (options.box) {
      choice.box = parse_box(*options.box, problem.network.inputs());
    }
    if (processes.is_root()) {
      std::ranges::for_each(loaded.notices, noting.on_note);
    }
    return problem;
  });
  return with_domain(std::move(whole), choice, noting);
}

}  // namespace dualgraph
