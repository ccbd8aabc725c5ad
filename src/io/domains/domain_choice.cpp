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

std::optional<std::string> note_on_units(std::string_view subject, const Domain& given,
                                         const Domain& own) {
  if (intersection(given, own) == given) {
    return std::nullopt;
  }
  return fmt::format(
      "the {}'s box reaches outside the network's own, {}; is it in the same raw units?", subject,
      describe(own));
}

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
    if (const auto note = note_on_units("domain", domain, problem.domain)) {
      notes.push_back(*note);
    }
    problem.domain = std::move(domain);
    if (processes.is_root() && context.on_note) {
      std::ranges::for_each(notes, context.on_note);
    }
  });
  return problem;
}

}  // namespace dualgraph
