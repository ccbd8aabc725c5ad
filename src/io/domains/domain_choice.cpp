#include "io/domains/domain_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/about.hpp"
#include "io/domains/domain_file.hpp"
#include "io/hdf5/hdf5.hpp"
#include "network/network.hpp"
#include "parallel/job.hpp"

namespace dualgraph {
namespace {

/// The same elements in another layout would put each bound on the wrong input.
void require_same_layout(const Shape& declared, const Shape& input) {
  const auto long_axes = [](Shape shape) {
    std::erase(shape, 1);
    return shape;
  };
  if (long_axes(declared).size() > 1 && long_axes(input).size() > 1 &&
      long_axes(declared) != long_axes(input)) {
    throw InputError(fmt::format("declares an input of the shape {}, but the network's is {}",
                                 describe(declared), describe(input)));
  }
}

Domain given_domain(const DomainChoice& choice, Problem& problem, std::vector<std::string>& notes) {
  const std::size_t inputs = problem.network.inputs();
  Domain domain = choice.box.value_or(Domain::unbounded(inputs));
  if (choice.half_spaces) {
    Domain uncut = Domain::unbounded(inputs);
    uncut.half_spaces = *choice.half_spaces;
    check_domain(uncut, inputs);
    for (const HalfSpace& half : *choice.half_spaces) {
      cut(domain, half);
    }
  }
  if (choice.file) {
    const auto lock = hdf5::lock();
    const LoadedDomain file = load_domain_file(*choice.file, inputs, choice.branch);
    about(*choice.file,
          [&] { require_same_layout(file.input_shape, problem.network.input_shape()); });
    notes = file.notices;
    problem.files.push_back(*choice.file);
    problem.files.insert(problem.files.end(), file.linked_files.begin(), file.linked_files.end());
    domain = intersection(std::move(domain), file.domain);
  }
  about("`box` and `domain` together", [&] { check_domain(domain, inputs); });
  return domain;
}

}  // namespace

Problem with_domain(Problem problem, const DomainChoice& choice, const Context& context) {
  const Team& processes = processes_of(context);
  processes.together([&] {
    if (choice.branch && !choice.file) {
      throw InputError("`domain_branch` needs `domain`");
    }
    if (!choice.box && !choice.half_spaces && !choice.file) {
      return;
    }
    std::vector<std::string> notes;
    Domain domain = given_domain(choice, problem, notes);
    // Published properties are often in normalised units, and .nnet files are read in raw ones.
    if (intersection(domain, problem.domain) != domain) {
      notes.push_back(fmt::format(
          "the domain's box reaches outside the network's own, {}; is it in the same raw units?",
          describe(problem.domain)));
    }
    problem.domain = std::move(domain);
    if (processes.is_root() && context.on_note) {
      std::ranges::for_each(notes, context.on_note);
    }
  });
  return problem;
}

}  // namespace dualgraph
