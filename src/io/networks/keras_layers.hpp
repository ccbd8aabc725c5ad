// What each class of Keras layer computes at inference.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/json.hpp"
#include "network/builder.hpp"

namespace dualgraph {

struct KerasTensor {
  Tensor tensor;
  /// A softmax, sigmoid or tanh that was left out, which is right only if nothing follows it.
  std::string dropped;
};

/// `layer` has "class_name" and "config". Throws InputError.
KerasTensor apply_keras_layer(NetworkBuilder& builder, const Json& layer,
                              const std::vector<KerasTensor>& inputs,
                              const std::function<std::vector<Array>()>& read_weights);

/// A value of a config, without the object in which Keras may wrap a tuple or an array.
const Json* keras_setting(const Json& config, std::string_view key);

}  // namespace dualgraph
