// The JSON that describes a Keras model. A layer, and a model too, has "class_name" and "config".
// Everything here throws InputError.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/containers/json.hpp"

namespace dualgraph {

bool is_keras_model(const Json& layer);
bool is_sequential(const Json& model);
const Json::List& layers_of(const Json& model);
const std::string& keras_class(const Json& layer);
const std::string& keras_name(const Json& layer);

/// False for a user's class, which may bear the name of one of Keras's own.
bool is_built_into_keras(const Json& layer);

/// Strips the object in which Keras wraps a tuple or an array.
const Json& keras_value(const Json& json);

/// The layer's dtype, such as "float32" or "int8_from_float32".
std::string keras_type(const Json& layer);
/// Refuses a quantised layer, and one that computes in integers.
void require_real_type(const Json& layer);
bool takes_integers(const Json& input_layer);
/// The input shape that a layer states, if any: the batch axis first, and null for an open extent.
const Json::List* stated_batch_shape(const Json& layer);

/// A layer's config. It remembers what was asked for, so that no setting is passed over.
class KerasSettings {
 public:
  explicit KerasSettings(const Json& layer) : config_(layer.at("config")) {}

  [[nodiscard]] const Json* find(std::string_view key);
  [[nodiscard]] const Json& at(std::string_view key);
  [[nodiscard]] bool flag(std::string_view key, bool otherwise);
  [[nodiscard]] double number(std::string_view key, double otherwise);
  /// Refuses a setting that differs from the count that the weights imply.
  void expect(std::string_view key, std::size_t count);

  /// Refuses a setting that was not asked for, unless it is known to leave inference alone.
  void refuse_unread() const;

 private:
  const Json& config_;
  std::set<std::string, std::less<>> read_;
};

/// An output of one call of a layer, or else a constant.
struct KerasOperand {
  std::string key;  ///< if it is in a dict
  std::string layer;
  std::size_t call = 0;
  std::size_t output = 0;
  std::optional<Array> constant = std::nullopt;
};

/// Keras numbers the tensors of a dict by their sorted keys.
enum class KeyOrder : std::uint8_t { sorted, as_in_file };

/// Flattens a reference to one tensor, or nested lists and dicts of such references.
std::vector<KerasOperand> keras_operands(const Json& structure, KeyOrder order = KeyOrder::sorted);

struct KerasCall {
  std::vector<KerasOperand> operands;
  bool is_operator = false;  ///< `a + b`, which has two arguments, rather than `Add()([a, b])`
};

/// Reads an element of the layer's "inbound_nodes". Refuses any other argument with an effect.
KerasCall keras_call(const Json& layer, const Json& node);

}  // namespace dualgraph
