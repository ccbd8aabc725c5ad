// What each class of Keras layer computes at inference. Everything here throws InputError.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/keras/config.hpp"
#include "network/builder.hpp"

namespace dualgraph {

/// What a layer takes or gives for one sample of the batch.
struct KerasTensor {
  Tensor tensor;
  /// A softmax, sigmoid or tanh that was left out, which is right only if nothing follows it.
  std::string dropped;
  /// An input of integers that no layer has turned into floating point yet.
  bool is_integer = false;
  /// If this is set, it stands in place of `tensor`.
  std::optional<Array> constant = std::nullopt;
};

using KerasArrays = std::function<std::vector<Array>()>;

/// The major version of the Keras that saved a model, or 0 if the file does not say.
using KerasVersion = std::size_t;

KerasTensor apply_keras_layer(NetworkBuilder& builder, const Json& layer,
                              const std::vector<KerasTensor>& inputs,
                              const KerasArrays& read_weights, KerasVersion version);

/// A constant that is broadcast against a batch, without the batch's axis.
Array for_one_sample(Array constant, std::size_t sample_axes);

/// What the step of a class of layers works with.
struct KerasLayer {
  NetworkBuilder& builder;
  const std::string& kind;
  KerasSettings settings;
  const std::vector<KerasTensor>& inputs;
  const Tensor& x;  ///< the first input that is no constant
  const KerasArrays& read_weights;
  KerasVersion version;

  [[nodiscard]] std::vector<Array> weights(std::size_t count);
  /// That many kernels, and then the bias, which is empty if the layer has none.
  [[nodiscard]] std::vector<Array> kernels_and_bias(std::size_t kernels);
  [[nodiscard]] bool is_channels_last();
  /// The setting "axis", without the batch axis.
  [[nodiscard]] Shape axes();
  /// Keras and NumPy line up tensors of unequal rank differently, so those are refused.
  void require_equal_ranks() const;
};

/// The hidden layer for the name of an activation, if that is piecewise linear.
std::optional<Tensor> keras_units(const KerasLayer& layer, const Tensor& x,
                                  const std::string& activation);

// The steps of the hidden layers that slide no window.
Tensor keras_relu(KerasLayer& layer);
Tensor keras_parametric_relu(KerasLayer& layer);
Tensor keras_activation_operation(KerasLayer& layer);
Tensor keras_absolute(KerasLayer& layer);
Tensor keras_clip(KerasLayer& layer);
Tensor keras_extremum(KerasLayer& layer);
Tensor keras_extremum_over_axes(KerasLayer& layer);

// The steps of the layers that have a 1D and a 2D form.
Tensor keras_convolution(KerasLayer& layer);
Tensor keras_depthwise_convolution(KerasLayer& layer);
Tensor keras_separable_convolution(KerasLayer& layer);
Tensor keras_transposed_convolution(KerasLayer& layer);
Tensor keras_pooling(KerasLayer& layer);
Tensor keras_global_pooling(KerasLayer& layer);
Tensor keras_padding(KerasLayer& layer);
Tensor keras_cropping(KerasLayer& layer);
Tensor keras_upsampling(KerasLayer& layer);

}  // namespace dualgraph
