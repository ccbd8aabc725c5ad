#include "io/keras/config.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t most_keras_layers = 10'000;

bool leaves_inference_alone(const std::string& key) {
  static const std::set<std::string> harmless{
      // These are read elsewhere.
      "name", "dtype", "batch_input_shape", "batch_shape", "build_input_shape",
      // These are for training. A .keras file holds a kernel with its LoRA factors added in.
      "trainable", "momentum", "synchronized", "renorm", "renorm_clipping", "renorm_momentum",
      "virtual_batch_size", "lora_rank", "lora_alpha", "init",
      // The number and shapes of the weights say the same. All but the first are Keras 1's.
      "shared_axes", "bias", "input_dim", "input_dtype", "output_dim"};
  return harmless.contains(key) || key.ends_with("_initializer") || key.ends_with("_regularizer") ||
         key.ends_with("_constraint");
}

/// [layer, call, output], after which Keras 2 puts the keyword arguments of the call.
bool is_keras_triple(const Json& json) {
  return json.is<Json::List>() && json.list().size() >= 3 && json.list()[0].is<std::string>();
}

bool is_numeric(const Json& json) {
  return json.is<double>() ||
         (json.is<Json::List>() && !json.list().empty() && is_numeric(json.list()[0]));
}

/// The "class_name" of an object in which Keras wraps a value. It is empty for any other JSON.
std::string_view wrapper_class(const Json& json) {
  const Json* kind = json.is<Json::Object>() ? json.find("class_name") : nullptr;
  return kind != nullptr && kind->is<std::string>() ? kind->text() : std::string_view();
}

/// Strips the objects in which Keras 3 wraps a triple, a tuple or a constant.
const Json& unwrapped_operand(const Json& json) {
  return wrapper_class(json) == "__keras_tensor__" ? json.at("config").at("keras_history")
                                                   : keras_value(json);
}

struct OperandWalk {
  KeyOrder order = KeyOrder::sorted;
  std::vector<KerasOperand> operands = {};
  const Json* keywords = nullptr;  ///< of Keras 2

  void add(const Json& structure) {
    const std::size_t first = operands.size();
    visit(structure, "");
    if (!unwrapped_operand(structure).is<Json::Object>()) {
      for (KerasOperand& operand : std::span(operands).subspan(first)) {
        operand.key.clear();
      }
    }
  }

  void visit(const Json& wrapped, const std::string& key) {
    const Json& json = unwrapped_operand(wrapped);
    const std::string prefix = key.empty() ? "" : key + "/";
    if (is_keras_triple(json)) {
      add_triple(json.list(), key);
    } else if (is_numeric(json)) {
      operands.push_back({key, "", 0, 0, json.array()});
    } else if (json.is<Json::Object>()) {
      for (const Json::Member* member : members_of(json)) {
        visit(member->value, prefix + member->key);
      }
    } else if (!json.is<Json::List>()) {
      refuse("has an argument other than tensors and numbers, which is not supported");
    } else {
      for (std::size_t index = 0; const Json& element : json.list()) {
        visit(element, prefix + std::to_string(index++));
      }
    }
  }

  void add_triple(const Json::List& triple, const std::string& key) {
    if (triple[0].text() == "_CONSTANT_VALUE") {
      operands.push_back({key, "", 0, 0, keras_value(triple[2]).array()});
    } else {
      operands.push_back({key, triple[0].text(), triple[1].count(), triple[2].count()});
    }
    if (triple.size() > 3) {
      keywords = &triple[3];
    }
  }

  [[nodiscard]] std::vector<const Json::Member*> members_of(const Json& dict) const {
    std::vector<const Json::Member*> members;
    for (const Json::Member& member : dict.members()) {
      members.push_back(&member);
    }
    if (order == KeyOrder::sorted) {
      std::ranges::sort(members, {}, &Json::Member::key);
    }
    return members;
  }
};

/// Whether an argument says nothing, as a list of masks that are all None does.
bool holds_only_null(const Json& wrapped) {
  const Json& json = keras_value(wrapped);
  if (json.is<Json::Object>()) {
    return std::ranges::all_of(json.members(), holds_only_null, &Json::Member::value);
  }
  return json.is<Json::List>() ? std::ranges::all_of(json.list(), holds_only_null)
                               : json.is<std::monostate>();
}

/// Whether a keyword names the operand at that place in a call.
bool is_operand_number(const std::string& key, std::size_t place) {
  constexpr std::array<std::string_view, 3> names{"inputs", "y clip_value_min", "clip_value_max"};
  return place < names.size() && is_listed(names[place], key);
}

/// Keras 3 records the default of an augmentation, training=True, and predict() overrides it.
bool records_default_training(const Json& layer) {
  const std::string& kind = keras_class(layer);
  return kind.starts_with("Rand") || kind.find("Mix") != std::string::npos;
}

}  // namespace

bool is_keras_model(const Json& layer) {
  return is_listed("Sequential Functional Model", keras_class(layer)) && is_built_into_keras(layer);
}

const Json::List& layers_of(const Json& model) {
  const Json& config = model.at("config");
  // Before Keras 2.2.3, a Sequential's config was the list itself.
  const Json::List& layers = config.is<Json::List>() ? config.list() : config.at("layers").list();
  if (layers.empty() || layers.size() > most_keras_layers) {
    refuse("has {} layers; the limit is {}", layers.size(), most_keras_layers);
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

bool is_built_into_keras(const Json& layer) {
  const Json* registered = layer.find("registered_name");
  if (registered != nullptr && registered->text() != keras_class(layer)) {
    return false;
  }
  const Json* module = layer.find("module");
  if (module == nullptr) {
    return registered == nullptr;  // An .h5 file has neither.
  }
  const std::string path = module->text() + ".";
  return path.starts_with("keras.") || path.starts_with("tf_keras.") ||
         path.starts_with("tensorflow.python.keras.");
}

const Json& keras_value(const Json& json) {
  if (!is_listed("__tuple__ __numpy__ __tensor__", wrapper_class(json))) {
    return json;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a part of the model.
  }
  const Json& wrapper = json.find("config") != nullptr ? json.at("config") : json;
  return wrapper.at(wrapper.find("items") != nullptr ? "items" : "value");
}

std::string keras_type(const Json& layer) {
  const Json& config = layer.at("config");
  const Json* type = config.is<Json::Object>() ? config.find("dtype") : nullptr;
  if (type == nullptr || type->is<std::string>()) {
    return type == nullptr ? "float32" : type->text();
  }
  const Json& policy = type->at("config");
  const Json* name = policy.find(policy.find("mode") != nullptr ? "mode" : "name");
  return name != nullptr ? name->text() : keras_class(*type);
}

void require_real_type(const Json& layer) {
  constexpr std::string_view real =
      "float16 bfloat16 float32 float64 mixed_float16 mixed_bfloat16 infer _infer";
  if (const std::string type = keras_type(layer); !is_listed(real, type)) {
    refuse(
        "has the dtype {}, which is not supported; save the model in floating point, unquantised",
        type);
  }
}

bool is_sequential(const Json& model) {
  return keras_class(model) == "Sequential";
}

bool takes_integers(const Json& input_layer) {
  const std::string type = keras_type(input_layer);
  return type.starts_with("int") || type.starts_with("uint") || type == "bool";
}

const Json::List* stated_batch_shape(const Json& layer) {
  const Json& config = layer.at("config");
  for (const char* key : {"batch_input_shape", "batch_shape", "build_input_shape"}) {
    const Json* stated = config.is<Json::Object>() ? config.find(key) : nullptr;
    if (stated != nullptr && !keras_value(*stated).list().empty()) {
      return &keras_value(*stated).list();
    }
  }
  return is_keras_model(layer) ? stated_batch_shape(layers_of(layer)[0]) : nullptr;
}

const Json* KerasSettings::find(std::string_view key) {
  read_.emplace(key);
  const Json* value = config_.find(key);
  return value != nullptr ? &keras_value(*value) : nullptr;
}

const Json& KerasSettings::at(std::string_view key) {
  read_.emplace(key);
  return keras_value(config_.at(key));
}

bool KerasSettings::flag(std::string_view key, bool otherwise) {
  return find(key) != nullptr ? at(key).boolean() : otherwise;
}

double KerasSettings::number(std::string_view key, double otherwise) {
  return find(key) != nullptr ? at(key).number() : otherwise;
}

void KerasSettings::expect(std::string_view key, std::size_t count) {
  if (find(key) != nullptr && at(key).count() != count) {
    refuse("has {} = {}, but its weights are for {}", key, at(key).count(), count);
  }
}

void KerasSettings::refuse_unread() const {
  for (const auto& [key, value] : config_.members()) {
    if (!value.is<std::monostate>() && !read_.contains(key) && !leaves_inference_alone(key)) {
      refuse("has the setting '{}', which is not supported", key);
    }
  }
}

std::vector<KerasOperand> keras_operands(const Json& structure, KeyOrder order) {
  OperandWalk walk{order};
  walk.add(structure);
  return std::move(walk.operands);
}

KerasCall keras_call(const Json& layer, const Json& node) {
  const bool is_keras_3 =
      node.is<Json::Object>() && node.find("args") != nullptr && node.find("kwargs") != nullptr;
  OperandWalk walk;
  std::size_t arguments = 0;
  for (const Json& argument :
       is_keras_3 ? std::span(keras_value(node.at("args")).list()) : std::span(&node, 1)) {
    if (!argument.is<std::monostate>()) {
      walk.add(argument);
      ++arguments;
    }
  }
  const Json* keywords = is_keras_3 ? &node.at("kwargs") : walk.keywords;
  for (const auto& [key, value] : keywords != nullptr ? keywords->members() : Json::Object()) {
    if (holds_only_null(value) || key == "name") {
      continue;
    }
    if (is_operand_number(key, arguments)) {
      walk.add(value);
      ++arguments;
    } else if (key != "training") {
      refuse("is called with the argument '{}', which is not supported", key);
    } else if (value.boolean() && !(is_keras_3 && records_default_training(layer))) {
      refuse("is called with training=True, so its result is not fixed");
    }
  }
  const std::string& kind = keras_class(layer);
  if (arguments > 1 && (is_keras_model(layer) || kind == "Average" || kind == "Concatenate")) {
    refuse("is a {} of {} arguments, which is not supported", kind, arguments);
  }
  return {std::move(walk.operands), arguments > 1};
}

}  // namespace dualgraph
