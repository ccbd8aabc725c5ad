#pragma once

#include "jobs/outputs/output_values.hpp"
#include "region/boundary/classifier.hpp"

namespace dualgraph {

/// Whether the options of `boundary` or `estimate` ask for a level set of one output.
bool has_level(const auto& options) {
  return options.level || options.output_index;
}

/// The classes that those options choose. Throws InputError for a wrong output or level, and for a
/// level on a network with a dropped ending.
Classifier classifier_for(const Problem& problem, const auto& options) {
  if (!has_level(options)) {
    return {problem.network, problem.domain, options.winner};
  }
  require_whole_model(problem.network);
  return {above_level(problem.network, options.output_index, options.level.value_or(0)),
          problem.domain, options.winner};
}

}  // namespace dualgraph
