// The declarations of VNN-LIB. Version 1 declares X_0, X_1, ... and Y_0, Y_1, ... one by one.
// Version 2 declares a network's tensors, whose elements are then written X[0,1].
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "dualgraph/property.hpp"
#include "io/domains/s_expression.hpp"
#include "network/shape.hpp"

namespace dualgraph {

struct VnnlibVariable {
  Inequality::Variable kind = Inequality::Variable::input;
  std::size_t index = 0;

  auto operator<=>(const VnnlibVariable&) const = default;
};

/// Points into the text of the expressions. Everything here throws InputError.
class VnnlibVariables {
 public:
  /// A domain only has to recognise outputs, so it takes any declaration of them.
  enum class Use : std::uint8_t { domain, property };

  explicit VnnlibVariables(Use use) : use_(use) {}

  [[nodiscard]] bool reads_outputs() const { return use_ == Use::property; }

  /// Returns false if the command is no declaration.
  bool declare(const Expression& command);

  /// The variable that a word names, if any. Tensors are row-major, and joined in their order.
  [[nodiscard]] std::optional<VnnlibVariable> variable_of(const Expression& word) const;

  [[nodiscard]] bool mentions_input(const Expression& expression) const;
  /// Hidden tensors count as outputs.
  [[nodiscard]] bool mentions_output(const Expression& expression) const;

  /// Throws unless the declared inputs are that many, without a gap.
  void require_inputs(std::size_t inputs) const { require_count(inputs_, inputs); }
  /// Likewise, but a file may also declare none.
  void require_outputs(std::size_t outputs) const;

  /// Empty unless the inputs are declared as one tensor.
  [[nodiscard]] Shape input_shape() const;

 private:
  struct Tensor {
    std::size_t first = 0;
    Shape shape;
  };

  /// The inputs, or the outputs.
  struct Side {
    Inequality::Variable kind;
    std::string_view noun;
    std::string_view prefix;  ///< of the names in version 1
    std::map<std::string_view, Tensor> tensors = {};
    std::size_t count = 0;
  };

  [[nodiscard]] std::string_view subject() const { return reads_outputs() ? "property" : "domain"; }
  void require_real(const Side& side, const Expression& name, const Expression& type) const;
  void require_count(const Side& side, std::size_t count) const;

  void declare_scalar(const Expression& command);
  void declare_network(const Expression& command);
  void declare_tensor(const Expression& declaration);

  Use use_;
  Side inputs_{Inequality::Variable::input, "input", "X_"};
  Side outputs_{Inequality::Variable::output, "output", "Y_"};  ///< empty unless they are read
  /// The tensors that are not read, and whether each is computed, or else a constant.
  std::map<std::string_view, bool> others_;
  bool has_network_ = false;
};

}  // namespace dualgraph
