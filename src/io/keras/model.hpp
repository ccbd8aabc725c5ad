// Follows the calls of a Keras model from its inputs to its outputs.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "io/keras/keras.hpp"

namespace dualgraph {

struct KerasValue {
  KerasTensor computed = {};
  /// Why it cannot be computed, which matters only if the output depends on it.
  std::string failure = {};
  std::set<std::string> inputs = {};  ///< those of the whole model that it depends on
  std::string key = {};               ///< if it is in a dict
  std::string layer = {};             ///< that gave it
};

using KerasValues = std::vector<KerasValue>;
using KerasInputs = std::map<std::string, KerasValue>;

/// What all models of a file share.
struct KerasRun {
  NetworkBuilder& builder;
  const KerasWeightSource& weights;
  KerasVersion version;
  /// The result of each call, by a path such as "encoder/dense".
  std::map<std::string, std::vector<KerasValues>> results = {};
};

/// Applies the outermost model, and returns its outputs in the file's order. Throws InputError.
KerasValues apply_keras_model(KerasRun& run, const Json& model, const KerasInputs& inputs);

}  // namespace dualgraph
