#include "io/networks/keras_weights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "core/text.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t most_keras_layers = 10'000;

using WeightPaths = std::vector<std::string>;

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

bool is_on_in(const Json& layer, std::string_view key) {
  const Json* setting = layer.at("config").find(key);
  return setting == nullptr || setting->boolean();
}

/// What a layer calls its arrays, in their order.
std::vector<std::string> weight_roles(const Json& layer) {
  const std::string& kind = keras_class(layer);
  std::vector<std::string> roles;
  if (kind == "Dense" || kind.starts_with("Conv")) {
    roles = {"kernel", "bias"};
  } else if (kind == "BatchNormalization") {
    roles = {"gamma", "beta", "moving_mean", "moving_variance"};
  } else if (kind == "PReLU") {
    roles = {"alpha"};
  } else if (kind == "Normalization" && layer.at("config").find("mean") == nullptr) {
    roles = {"mean", "variance", "count"};
  }
  for (const auto& [role, key] :
       {std::pair{"bias", "use_bias"}, {"gamma", "scale"}, {"beta", "center"}}) {
    if (std::ranges::count(roles, role) > 0 && !is_on_in(layer, key)) {
      std::erase(roles, role);
    }
  }
  return roles;
}

void collect_weighted_layers(const Json& model, std::vector<const Json*>& found) {
  for (const Json& layer : layers_of(model)) {
    if (is_keras_model(layer)) {
      collect_weighted_layers(layer, found);
    } else if (!weight_roles(layer).empty()) {
      found.push_back(&layer);
    }
  }
}

/// Keras lists a model's trainable arrays and then the others, each in the order of the layers. So
/// the third kernel is that of the third layer with one, unless only some layers are frozen.
/// Empty if the names tell the layers apart, or the positions do not.
std::map<const Json*, WeightPaths> paths_by_position(const Json& model, const WeightPaths& paths) {
  std::vector<const Json*> layers;
  collect_weighted_layers(model, layers);
  const auto has_named_weights = [&](const Json* layer) {
    const auto is_own = [&](const std::string& path) {
      return is_weight_of(path, keras_name(*layer));
    };
    return std::ranges::count_if(paths, is_own) == std::ssize(weight_roles(*layer));
  };
  if (std::ranges::all_of(layers, has_named_weights)) {
    return {};
  }
  std::map<std::string, std::deque<std::string>> by_role;
  for (const std::string& path : paths) {
    const std::string name = path.substr(path.rfind('/') + 1);
    by_role[name.substr(0, name.find(':'))].push_back(path);
  }
  std::map<const Json*, WeightPaths> assigned;
  std::map<std::string, bool> is_trained;
  std::size_t used = 0;
  for (const Json* layer : layers) {
    const bool trains = is_on_in(*layer, "trainable");
    for (const std::string& role : weight_roles(*layer)) {
      std::deque<std::string>& left = by_role[role];
      if (left.empty() || is_trained.emplace(role, trains).first->second != trains) {
        return {};
      }
      assigned[layer].push_back(left.front());
      left.pop_front();
      ++used;
    }
  }
  return used == paths.size() ? assigned : decltype(assigned)();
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
  const auto placed = by_position_.find(&layer);
  const bool is_placed = placed != by_position_.end();
  for (const std::string& path : is_placed ? placed->second : own.texts("weight_names")) {
    if (is_placed || path_.empty() || is_weight_of(path, keras_name(layer))) {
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
    if (group_->has(inner.path_) && group_->group(inner.path_).has_attribute("weight_names")) {
      inner.by_position_ =
          paths_by_position(layer, group_->group(inner.path_).texts("weight_names"));
    }
  }
  return inner;
}

bool is_keras_model(const Json& layer) {
  const std::string& kind = keras_class(layer);
  return kind == "Sequential" || kind == "Functional" || kind == "Model";
}

const Json::List& layers_of(const Json& model) {
  const Json& config = model.at("config");
  // Before Keras 2.2.3, a Sequential's config was the list itself.
  const Json::List& layers = config.is<Json::List>() ? config.list() : config.at("layers").list();
  if (layers.empty() || layers.size() > most_keras_layers) {
    throw InputError(
        fmt::format("has {} layers; the limit is {}", layers.size(), most_keras_layers));
  }
  return layers;
}

const std::string& keras_class(const Json& layer) {
  return layer.at("class_name").text();
}

const std::string& keras_name(const Json& layer) {
  const Json* name = layer.at("config").find("name");
  return (name != nullptr ? *name : layer.at("name")).text();
}

}  // namespace dualgraph
