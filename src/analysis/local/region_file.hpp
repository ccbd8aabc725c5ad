// All that there is to say about one region.
#pragma once

#include <string>

#include "geometry/measures/affine_map.hpp"
#include "geometry/measures/facets.hpp"
#include "geometry/measures/measures.hpp"
#include "io/problem.hpp"
#include "io/result_file.hpp"
#include "parallel/for_each.hpp"

namespace dualgraph {

struct RegionDescription {
  AffinePiece map;
  std::vector<Facet> facets;
  Measures measures;
};

/// Collective, with the same result on every rank. Commits the file.
RegionDescription describe_region(const Communicator& ranks, const Problem& problem,
                                  SignView pattern, ResultFile& file,
                                  const std::string& command_line, const ShowHeadway& show);

}  // namespace dualgraph
