// Which part of a model is read, and in which order.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/onnx/model.hpp"

namespace dualgraph::onnx_io {

struct Plan {
  std::string output;
  std::set<std::string> needed;    ///< the output, and all tensors that it is computed from
  std::set<std::string> valued;    ///< those of them of which more than the shape matters
  std::vector<ModelInput> inputs;  ///< the needed ones, in the file's order
  std::vector<const Step*> steps;  ///< in the file's order, except that each follows its sources
};

/// Ends at `tensor`, or else at the model's main output. Throws InputError.
Plan plan_of(const Model& model, const std::optional<std::string>& tensor);

/// Such as "'value', 'action'". A long list is cut short.
std::string listed_outputs(const Model& model);

}  // namespace dualgraph::onnx_io
