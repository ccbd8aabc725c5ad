#include "io/networks/keras_weights.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace dualgraph {
namespace {

/// Such as "dense_2" for the third Dense in the list.
std::string numbered_by_class(const Json::List& layers, const Json& layer) {
  const std::map<std::string, std::string> with_underscores{
      {"BatchNormalization", "batch_normalization"}, {"PReLU", "p_re_lu"}};
  const std::string& kind = keras_class(layer);
  const std::string stem =
      with_underscores.contains(kind) ? with_underscores.at(kind) : lower_case(kind);
  const auto earlier = std::ranges::count(layers.data(), &layer, kind, keras_class);
  return earlier == 0 ? stem : fmt::format("{}_{}", stem, earlier);
}

/// Whether a path such as "block/dense/kernel:0" is that of a weight of the layer.
bool is_weight_of(const std::string& path, const std::string& layer) {
  return fmt::format("/{}", path.substr(0, path.rfind('/'))).ends_with(fmt::format("/{}", layer));
}

Array read_keras_weight(const hdf5::Dataset& dataset) {
  checked_size(dataset.shape(), most_tensor_values);
  return {dataset.shape(), dataset.read<double>()};
}

}  // namespace

KerasWeights::KerasWeights(hdf5::Group group, bool is_by_class)
    : group_(std::make_shared<hdf5::Group>(std::move(group))), is_by_class_(is_by_class) {}

KerasWeights KerasWeights::by_name(hdf5::Group group) {
  return {std::move(group), false};
}

KerasWeights KerasWeights::by_class(hdf5::Group file) {
  const std::string in_keras_2 = "_layer_checkpoint_dependencies";
  KerasWeights weights(std::move(file), true);
  weights.path_ = weights.group_->has(in_keras_2) ? in_keras_2 : "layers";
  return weights;
}

std::vector<Array> KerasWeights::of_layer(const Json::List& layers, const Json& layer) const {
  std::vector<Array> arrays;
  if (is_by_class_) {
    const hdf5::Group own = group_->group(path_).group(numbered_by_class(layers, layer));
    const hdf5::Group variables = own.group("vars");
    while (variables.has(std::to_string(arrays.size()))) {
      arrays.push_back(read_keras_weight(variables.dataset(std::to_string(arrays.size()))));
    }
    return arrays;
  }
  // An inner model has one list for all its layers.
  const hdf5::Group own = group_->group(path_.empty() ? keras_name(layer) : path_);
  for (const std::string& path : own.texts("weight_names")) {
    if (path_.empty() || is_weight_of(path, keras_name(layer))) {
      arrays.push_back(read_keras_weight(own.dataset(path)));
    }
  }
  return arrays;
}

KerasWeights KerasWeights::of_inner_model(const Json::List& layers, const Json& layer) const {
  KerasWeights inner = *this;
  if (is_by_class_) {
    inner.path_ = fmt::format("{}/{}/{}", path_, numbered_by_class(layers, layer),
                              path_.substr(0, path_.find('/')));
  } else if (path_.empty()) {
    inner.path_ = keras_name(layer);
  }
  return inner;
}

const std::string& keras_class(const Json& layer) {
  return layer.at("class_name").text();
}

const std::string& keras_name(const Json& layer) {
  const Json* name = layer.at("config").find("name");
  return (name != nullptr ? *name : layer.at("name")).text();
}

}  // namespace dualgraph
