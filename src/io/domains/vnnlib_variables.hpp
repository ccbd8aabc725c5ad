// The declarations of VNN-LIB. Version 1 declares X_0, X_1, ... and Y_0, Y_1, ... one by one.
// Version 2 declares a network's tensors, whose elements are then written X[0,1].
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>

#include "io/domains/s_expression.hpp"
#include "network/shape.hpp"

namespace dualgraph {

/// Points into the text of the expressions. Everything here throws InputError.
class VnnlibVariables {
 public:
  /// Returns false if the command is no declaration.
  bool declare(const Expression& command);

  /// The number of the input that a word names. Tensors are row-major, and joined in their order.
  [[nodiscard]] std::optional<std::size_t> input_of(const Expression& word) const;

  [[nodiscard]] bool mentions_input(const Expression& expression) const;
  /// Hidden tensors count as outputs.
  [[nodiscard]] bool mentions_output(const Expression& expression) const;

  /// Throws unless the declared inputs are that many, without a gap.
  void require_inputs(std::size_t inputs) const;

  /// Empty unless the inputs are declared as one tensor.
  [[nodiscard]] Shape input_shape() const;

 private:
  struct Input {
    std::size_t first = 0;
    Shape shape;
  };

  void declare_scalar(const Expression& command);
  void declare_network(const Expression& command);
  void declare_tensor(const Expression& declaration);

  std::map<std::string_view, Input> inputs_;
  std::map<std::string_view, bool> others_;  ///< whether each is an output, or else a constant
  std::size_t input_count_ = 0;
  bool has_network_ = false;
};

}  // namespace dualgraph
