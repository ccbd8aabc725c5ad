#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dualgraph/context.hpp"
#include "dualgraph/network.hpp"

namespace dualgraph {

/// The domain is the intersection of all that is given.
struct DomainChoice {
  std::optional<Domain> box;
  std::optional<std::vector<HalfSpace>> half_spaces = {};
  std::optional<std::filesystem::path> file = {};
  std::optional<std::size_t> branch = {};  ///< of a disjunction in the file
};

/// Published properties are often in normalised units, and .nnet files are read in raw ones. So
/// there is a note if a domain reaches outside the network's own.
std::optional<std::string> note_on_units(std::string_view subject, const Domain& given,
                                         const Domain& own);

/// Collective. The problem keeps its own domain if nothing is given.
Problem with_domain(Problem problem, const DomainChoice& choice, const Context& context);

}  // namespace dualgraph
