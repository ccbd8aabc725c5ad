// One operator of an ONNX graph, as the code that translates it sees it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/onnx/model.hpp"
#include "network/builder.hpp"

namespace dualgraph::onnx_io {

/// What the operators that are dropped at the end of a classifier make of a tensor.
enum class Ending : std::uint8_t {
  none,
  scores,       ///< in the same order as the tensor's values
  probability,  ///< the sigmoid of a single value
  complement,   ///< 1 - probability
  heads,        ///< scores in several groups, each in the order of its values
  label,
};

struct Value {
  Constant constant;
  std::optional<Tensor> tensor;  ///< for what depends on the input
  Shape shape;
  Ending ending = Ending::none;
  const Step* first_dropped = nullptr;
};

Value value_of(const Tensor& tensor);
Value value_of(const Constant& constant);
Value value_of(Array array, bool integral);

using Integers = std::vector<std::int64_t>;

/// Its methods throw InputError where the operator's inputs or attributes are not as expected.
struct Call {
  const Step& step;
  std::vector<const Value*> inputs;  ///< null where one is left out
  NetworkBuilder& builder;
  std::int64_t opset = 0;
  /// The size of the file's batch where one sample stands for it, on the first axis of each
  /// tensor. Nothing may then work along that axis. Otherwise 0.
  std::size_t batch = 0;
  std::size_t output = 0;  ///< which of the operator's outputs is wanted

  [[nodiscard]] bool has(std::size_t input) const;
  [[nodiscard]] const Value& value(std::size_t input) const;
  [[nodiscard]] const Tensor& tensor(std::size_t input) const;
  [[nodiscard]] const Array& array(std::size_t input) const;

  [[nodiscard]] const Array* attribute(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name, double otherwise) const;
  [[nodiscard]] std::int64_t integer(const std::string& name, std::int64_t otherwise) const;
  [[nodiscard]] std::string text(const std::string& name, std::string_view otherwise) const;
  [[nodiscard]] Shape extents(const std::string& name) const;
  /// For arguments that moved from an attribute to an input in later operator sets.
  [[nodiscard]] Integers integers(const std::string& name, std::size_t input) const;
  [[nodiscard]] double number(const std::string& name, std::size_t input, double otherwise) const;
  /// Refuses any other value of the attribute.
  void require(const std::string& name, std::int64_t only) const;

  /// An axis of x, where negative ones count back from `rank`.
  [[nodiscard]] std::size_t axis(const Value& x, std::int64_t axis, std::size_t rank) const;
  [[nodiscard]] std::size_t axis(const Value& x, std::int64_t axis) const;
  [[nodiscard]] bool is_batched(const Value& x) const { return batch > 0 && x.tensor; }
  void check_samples_stay_apart(const Value& x, bool they_do) const;

  [[nodiscard]] Value select(const Value& x, const Selection& selection) const;
  [[nodiscard]] Value transpose(const Value& x, std::span<const std::size_t> order) const;
};

Value reshape(const Value& x, Shape shape);
Shape extents_of(const Integers& integers);
/// The shape without a leading axis of 1, as networks store it.
Shape without_batch(Shape shape);

/// Refuses the operator that was dropped on the way to x, as the call needs its true result.
[[noreturn]] void refuse_after_ending(const Value& x);

struct Operator {
  std::string_view type;
  Value (*translate)(const Call&);
  std::string_view attributes;  ///< all that it may have, with spaces between them
  bool may_follow_ending = false;
};

std::span<const Operator> shape_operators();
std::span<const Operator> arithmetic_operators();
std::span<const Operator> layer_operators();
std::span<const Operator> ending_operators();

/// The operators that mostly do other work, where they follow a dropped one.
Value subtract_ending(const Call& call);
Value multiply_ending(const Call& call);
Value concatenate_endings(const Call& call, std::size_t axis);

}  // namespace dualgraph::onnx_io
