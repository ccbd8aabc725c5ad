#include "io/domains/vnnlib_variables.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"

namespace dualgraph {
namespace {

std::string_view without_brackets(std::string_view word) {
  return trim(word.substr(0, word.find('[')));
}

/// The numbers of "X[0,1]"; none for "X" and "X[]".
Shape in_brackets(const Expression& expression) {
  const std::size_t open = expression.word.find('[');
  if (open == std::string_view::npos) {
    return {};
  }
  const std::string_view list =
      trim(expression.word.substr(open + 1, expression.word.size() - open - 2));
  Shape numbers;
  for (const std::string_view piece : split(list, ',')) {
    if (const auto number = parse_count(trim(piece))) {
      numbers.push_back(*number);
    } else if (!list.empty()) {
      expression.refuse("'{:.40}' needs whole numbers from 0 up between commas", expression.word);
    }
  }
  return numbers;
}

}  // namespace

void VnnlibVariables::require_real(const Side& side, const Expression& name,
                                   const Expression& type) const {
  constexpr std::string_view real_types = "real float double float16 float32 float64 bfloat16";
  if (!is_listed(real_types, lower_case(without_brackets(type.word)))) {
    type.refuse("the {} {:.40} has the type '{:.40}', but a {} holds real numbers", side.noun,
                name.word, without_brackets(type.word), subject());
  }
}

bool VnnlibVariables::declare(const Expression& command) {
  if (command.word == "vnnlib-version" && command.operands.size() == 1) {
    if (!command.operands[0].word.starts_with("<2.")) {
      command.refuse("the version {:.40} is not known; VNN-LIB 1 and 2 are read",
                     command.operands[0].word);
    }
    return true;
  }
  if (command.word == "declare-network" && !command.operands.empty()) {
    declare_network(command);
    return true;
  }
  if ((command.word == "declare-const" || command.word == "declare-fun") &&
      command.operands.size() > 1) {
    declare_scalar(command);
    return true;
  }
  return false;
}

void VnnlibVariables::declare_scalar(const Expression& command) {
  const Expression& name = command.operands[0];
  if (has_network_) {
    command.refuse("{} cannot stand beside declare-network", command.word);
  }
  const bool is_output = name.word.starts_with(outputs_.prefix);
  if (is_output && !reads_outputs()) {
    return;
  }
  Side& side = is_output ? outputs_ : inputs_;
  const auto index =
      name.word.starts_with(side.prefix) ? parse_count(name.word.substr(2)) : std::nullopt;
  if (!index || name.word.substr(2) != std::to_string(*index)) {
    name.refuse("'{:.40}' is neither X_0, X_1, ... nor Y_0, Y_1, ...", name.word);
  }
  const auto is_empty_list = [](const Expression& list) {
    return list.is_list && list.word.empty() && list.operands.empty();
  };
  if (!std::all_of(command.operands.begin() + 1, command.operands.end() - 1, is_empty_list) ||
      !in_brackets(command.operands.back()).empty()) {
    name.refuse("{} must be declared as one number", name.word);
  }
  require_real(side, name, command.operands.back());
  side.tensors[name.word].first = *index;
  side.count = side.tensors.size();
}

void VnnlibVariables::declare_network(const Expression& command) {
  if (has_network_ || inputs_.count + outputs_.count > 0) {
    command.refuse("this is a second network, but {}", reads_outputs()
                                                           ? "a property of only one can be checked"
                                                           : "a domain bounds the inputs of one");
  }
  has_network_ = true;
  for (const Expression& declaration : std::span(command.operands).subspan(1)) {
    declare_tensor(declaration);
  }
}

void VnnlibVariables::declare_tensor(const Expression& declaration) {
  const std::vector<Expression>& operands = declaration.operands;
  const bool is_input = declaration.word == "declare-input";
  const bool is_output = declaration.word == "declare-output";
  const bool is_hidden = declaration.word == "declare-hidden";
  if ((!is_input && !is_output && !is_hidden) || operands.size() < 2 ||
      !operands[1].word.ends_with(']')) {
    declaration.refuse(
        "expected (declare-input NAME TYPE [SHAPE]), or the same with declare-hidden or "
        "declare-output; this '{:.40}' is neither",
        declaration.word);
  }
  const std::string_view name = operands[0].word;
  if (inputs_.tensors.contains(name) || outputs_.tensors.contains(name) || others_.contains(name)) {
    declaration.refuse("'{:.40}' is declared twice", name);
  }
  // Such an input keeps the value that the model stores for it, and so is none of the network's.
  const bool is_constant = is_input && operands.size() == 3 && operands[2].word == "initialized";
  if (is_constant || is_hidden || (is_output && !reads_outputs())) {
    others_[name] = !is_constant;
    return;
  }
  Side& side = is_output ? outputs_ : inputs_;
  if (operands.size() > 2) {
    declaration.refuse("the {} {:.40} has the unknown option {:.40}", side.noun, name,
                       operands[2].word);
  }
  require_real(side, operands[0], operands[1]);
  const Shape shape = in_brackets(operands[1]);
  side.tensors[name] = {side.count, shape};
  side.count += checked_size(shape);
}

std::optional<VnnlibVariable> VnnlibVariables::variable_of(const Expression& word) const {
  const std::string_view name = without_brackets(word.word);
  const Side& side = outputs_.tensors.contains(name) ? outputs_ : inputs_;
  const auto tensor = side.tensors.find(name);
  if (tensor == side.tensors.end()) {
    if (others_.contains(name)) {
      word.refuse("'{:.40}' is {}, so it cannot be constrained", name,
                  others_.at(name) ? "a hidden tensor" : "initialized");
    }
    return std::nullopt;
  }
  const Shape& shape = tensor->second.shape;
  const Shape indices = in_brackets(word);
  if (!std::ranges::equal(indices, shape, std::less())) {
    word.refuse("'{:.40}' is no element of the shape {}", word.word, describe(shape));
  }
  std::size_t place = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    place = place * shape[axis] + indices[axis];
  }
  return VnnlibVariable{side.kind, tensor->second.first + place};
}

bool VnnlibVariables::mentions_input(const Expression& expression) const {
  return inputs_.tensors.contains(without_brackets(expression.word)) ||
         std::ranges::any_of(expression.operands,
                             [&](const Expression& operand) { return mentions_input(operand); });
}

bool VnnlibVariables::mentions_output(const Expression& expression) const {
  if (expression.is_list) {
    return std::ranges::any_of(expression.operands,
                               [&](const Expression& operand) { return mentions_output(operand); });
  }
  if (!has_network_) {
    return expression.word.starts_with(outputs_.prefix);
  }
  const auto other = others_.find(without_brackets(expression.word));
  return other != others_.end() && other->second;
}

void VnnlibVariables::require_count(const Side& side, std::size_t count) const {
  if (side.count != count) {
    refuse("declares {} {}s, but the network has {}", side.count, side.noun, count);
  }
  for (const auto& [name, tensor] : side.tensors) {
    if (!has_network_ && tensor.first >= count) {
      refuse("declares {0}, but the network has {1}0 to {1}{2}", name, side.prefix, count - 1);
    }
  }
}

void VnnlibVariables::require_outputs(std::size_t outputs) const {
  if (!outputs_.tensors.empty()) {
    require_count(outputs_, outputs);
  }
}

Shape VnnlibVariables::input_shape() const {
  return inputs_.tensors.size() == 1 ? inputs_.tensors.begin()->second.shape : Shape();
}

}  // namespace dualgraph
