#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/json.hpp"

namespace dualgraph {

/// Where the weights of one Keras model are.
class KerasWeights {
 public:
  /// The group "model_weights" of an .h5 file, which goes by the layers' names.
  static KerasWeights by_name(hdf5::Group group);
  /// The weights file of a .keras archive, which numbers the layers of each class.
  static KerasWeights by_class(hdf5::Group file);

  /// `layer` is an element of `layers`, the model's list.
  [[nodiscard]] std::vector<Array> of_layer(const Json::List& layers, const Json& layer) const;
  [[nodiscard]] KerasWeights of_inner_model(const Json::List& layers, const Json& layer) const;

 private:
  KerasWeights(hdf5::Group group, bool is_by_class);

  std::shared_ptr<const hdf5::Group> group_;
  bool is_by_class_;
  /// By class: the path to the model's layers. By name: the outermost inner model, if any.
  std::string path_;
  /// The arrays of each layer of that inner model, if they do not bear the layers' names.
  std::map<const Json*, std::vector<std::string>> by_position_;
};

bool is_keras_model(const Json& layer);
const Json::List& layers_of(const Json& model);
const std::string& keras_class(const Json& layer);
const std::string& keras_name(const Json& layer);

}  // namespace dualgraph
