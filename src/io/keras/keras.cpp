// The two file formats of Keras, and where each keeps a layer's arrays.
#include "io/keras/keras.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "core/text.hpp"
#include "io/containers/input_file.hpp"
#include "io/containers/refuse.hpp"
#include "io/hdf5/calls.hpp"
#include "io/keras/config.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t most_keras_weight_bytes = std::size_t{1} << 31;

using WeightPaths = std::vector<std::string>;

/// The model that lists each layer.
using KerasOwners = std::map<const Json*, const Json*>;

KerasOwners owners_in(const Json& model) {
  KerasOwners owners;
  for (const Json& layer : layers_of(model)) {
    owners[&layer] = &model;
    if (is_keras_model(layer)) {
      owners.merge(owners_in(layer));
    }
  }
  return owners;
}

/// NumPy has no bfloat16, so h5py stores each as two opaque bytes.
class KerasDataset : hdf5::Dataset {
 public:
  explicit KerasDataset(hdf5::Dataset dataset) : Dataset(std::move(dataset)) {}

  [[nodiscard]] Array array() const {
    const std::size_t size = checked_size(shape(), most_tensor_values);
    const hdf5::Handle type(H5Dget_type(id()));
    if (H5Tget_class(type.get()) != H5T_OPAQUE) {
      return {shape(), read<double>()};
    }
    const std::string name = has_attribute("dtype") ? text("dtype") : "bfloat16";
    if (name != "bfloat16" || H5Tget_size(type.get()) != bfloat16.bytes) {
      refuse("{} has an unknown type of numbers", path());
    }
    std::string bytes(size * bfloat16.bytes, '\0');
    hdf5::checked(H5Dread(id(), type.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
    Array array{shape(), {}};
    append_decoded(bytes, bfloat16, array.values);
    return array;
  }
};

/// Whether a path such as "block/dense/kernel:0" is that of a weight of the layer.
bool is_weight_of(const std::string& path, const std::string& layer) {
  return fmt::format("/{}", path.substr(0, path.rfind('/'))).ends_with(fmt::format("/{}", layer));
}

/// The last name in such a path, here "kernel".
std::string role_of_weight(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  return name.substr(0, name.find(':'));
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
  } else if (kind.starts_with("DepthwiseConv")) {
    roles = {"depthwise_kernel", "bias"};
  } else if (kind.starts_with("SeparableConv")) {
    roles = {"depthwise_kernel", "pointwise_kernel", "bias"};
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
/// Returns nothing if the arrays' names already identify the layers, or if their positions cannot.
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
    by_role[role_of_weight(path)].push_back(path);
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

/// Keras lists an array that was frozen by itself after the others.
void sort_by_role(WeightPaths& paths, const Json& layer) {
  const std::vector<std::string> roles = weight_roles(layer);
  const auto place = [&](const std::string& path) {
    return std::ranges::find(roles, role_of_weight(path)) - roles.begin();
  };
  if (std::ranges::all_of(paths, [&](auto& path) { return place(path) < std::ssize(roles); })) {
    std::ranges::sort(paths, {}, place);
  }
}

/// Reads the group "model_weights" of an .h5 file, which goes by the layers' names.
class WeightsByName {
 public:
  WeightsByName(hdf5::Group group, const Json& model)
      : group_(std::move(group)), model_(model), owners_(owners_in(model)) {}

  std::vector<Array> of(const Json& layer) {
    // An inner model has one list for all its layers.
    const Json* listed = &layer;
    while (owners_.at(listed) != &model_) {
      listed = owners_.at(listed);
    }
    const hdf5::Group own = group_.group(keras_name(*listed));
    WeightPaths paths = own.texts("weight_names");
    if (listed != &layer) {
      if (!by_position_.contains(listed)) {
        by_position_[listed] = paths_by_position(*listed, paths);
      }
      std::erase_if(paths, [&](auto& path) { return !is_weight_of(path, keras_name(layer)); });
      if (by_position_[listed].contains(&layer)) {
        paths = by_position_[listed][&layer];
      }
    }
    sort_by_role(paths, layer);
    std::vector<Array> arrays;
    for (const std::string& path : paths) {
      arrays.push_back(KerasDataset(own.dataset(path)).array());
    }
    return arrays;
  }

 private:
  hdf5::Group group_;
  const Json& model_;
  KerasOwners owners_;
  /// For each inner model, the arrays of each layer if they do not bear the layers' names.
  std::map<const Json*, std::map<const Json*, WeightPaths>> by_position_;
};

/// Spells a class as Keras does in paths: "depthwise_conv2d", "p_re_lu".
std::string snake_case(const std::string& name) {
  const auto is_lower = [&](std::size_t at) { return name[at] >= 'a' && name[at] <= 'z'; };
  std::string words;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool is_upper = name[at] >= 'A' && name[at] <= 'Z';
    if (is_upper && at > 0 && (is_lower(at - 1) || is_lower(at + 1))) {
      words += '_';
    }
    words += name[at];
  }
  return lower_case(words);
}

/// Reads the weights file of a .keras archive, which numbers the layers of each class.
class WeightsByClass {
 public:
  WeightsByClass(hdf5::Group file, const Json& model)
      : file_(std::move(file)), owners_(owners_in(model)), paths_{{&model, ""}} {}

  std::vector<Array> of(const Json& layer) {
    const hdf5::Group variables = file_.group(path_of(layer)).group("vars");
    std::vector<Array> arrays;
    while (variables.has(std::to_string(arrays.size()))) {
      arrays.push_back(KerasDataset(variables.dataset(std::to_string(arrays.size()))).array());
    }
    return arrays;
  }

 private:
  const std::string& path_of(const Json& layer) {
    if (!paths_.contains(&layer)) {
      place_class(*owners_.at(&layer), keras_class(layer));
    }
    return paths_.at(&layer);
  }

  /// A model's layers of one class are "dense", "dense_1" and so on. Keras 2.13 skips a number
  /// after each that has weights. In later versions, a gap is a layer's second use, which the
  /// config of a Sequential leaves out.
  void place_class(const Json& model, const std::string& kind) {
    const std::string old_list = "_layer_checkpoint_dependencies";
    const bool skips = file_.has(old_list);
    const std::string list = path_of(model) + "/" + (skips ? old_list : "layers");
    const hdf5::Group group = file_.group(list);
    std::vector<const Json*> layers;
    for (const Json& layer : layers_of(model)) {
      if (keras_class(layer) == kind) {
        layers.push_back(&layer);
      }
    }
    std::vector<std::string> stored;
    for (std::size_t number = 0; number < (skips ? 2 : 1) * layers.size(); ++number) {
      const std::string name = snake_case(kind) + (number == 0 ? "" : fmt::format("_{}", number));
      if (group.has(name)) {
        stored.push_back(name);
      }
    }
    if (stored.size() != layers.size()) {
      refuse(
          "{} lacks the weights of a {}, as when two models share a layer or a Sequential repeats "
          "one; export the model to ONNX",
          list, kind);
    }
    for (std::size_t index = 0; index < layers.size(); ++index) {
      paths_[layers[index]] = list + "/" + stored[index];
    }
  }

  hdf5::Group file_;
  KerasOwners owners_;
  std::map<const Json*, std::string> paths_;
};

Json parse_keras_model(std::string text) {
  Json model = parse_json(std::move(text));
  if (!is_keras_model(model)) {
    refuse("holds the subclassed model {}, whose code is not in the file; export it to ONNX",
           keras_class(model));
  }
  return model;
}

std::string keras_member(const ZipArchive& archive, const std::string& name, std::size_t limit) {
  return about(name, [&] {
    const ByteSource source = archive.open(name);
    if (source.size > limit) {
      refuse("is above the limit of {} bytes", limit);
    }
    // In pieces, since the size is only a claim.
    constexpr std::size_t piece = 1 << 20;
    std::string bytes;
    for (std::size_t done = 0; done < source.size; done = bytes.size()) {
      bytes.resize(std::min<std::size_t>(done + piece, source.size));
      source.read(std::span(bytes).subspan(done));
    }
    return bytes;
  });
}

/// Few models need the version, so one that is missing or damaged is taken as unknown.
KerasVersion keras_version_from(const std::function<std::string()>& read) {
  try {
    const std::string text = read();
    return parse_count(text.substr(0, text.find('.'))).value_or(0);
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

LoadedNetwork read_keras_hdf5(const hdf5::Group& file, const ReadingOptions& options) {
  if (!file.has_attribute("model_config")) {
    throw InputError(file.has_attribute("layer_names") || file.has("vars")
                         ? "holds Keras weights without their layers; use model.save('model.keras')"
                         : "is an HDF5 file, but neither a Keras model nor a graph");
  }
  const Json model = parse_keras_model(file.text("model_config"));
  WeightsByName weights(file.group("model_weights"), model);
  const KerasVersion version = keras_version_from([&] { return file.text("keras_version"); });
  return network_from_keras(model, std::bind_front(&WeightsByName::of, &weights), version, options);
}

LoadedNetwork read_keras_archive(const ZipArchive& archive, const ReadingOptions& options) {
  const Json model = parse_keras_model(keras_member(archive, "config.json", most_text_bytes));
  hdf5::Group file =
      hdf5::open_image(keras_member(archive, "model.weights.h5", most_keras_weight_bytes));
  WeightsByClass weights(std::move(file), model);
  const KerasVersion version = keras_version_from([&] {
    const Json metadata = parse_json(keras_member(archive, "metadata.json", most_text_bytes));
    return metadata.at("keras_version").text();
  });
  return network_from_keras(model, std::bind_front(&WeightsByClass::of, &weights), version,
                            options);
}

}  // namespace dualgraph
