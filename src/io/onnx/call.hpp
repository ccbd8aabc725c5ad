// One operator of an ONNX graph, as the code that translates it sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/onnx/constant.hpp"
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
  rescaled,     ///< each grows with its own value, but their order may be another
  normaliser,   ///< the log-sum-exp of all the values
  label,
};

struct Value {
  Constant constant;
  std::optional<Tensor> tensor;  ///< for what depends on the input
  Shape shape;
  /// An operator that leaves it null gives its result the type of its `operand`.
  const NumberType* type = nullptr;
  /// A constant that a runtime rounds on the way, so that it may hold slightly other values.
  bool may_be_rounded = false;
  Ending ending = Ending::none;
  const Step* first_dropped = nullptr;
};

Value value_of(const Tensor& tensor);
Value value_of(const Constant& constant);
Value value_of(const Literal& literal);
Value value_of(Array array, const NumberType* type = nullptr);

/// Bounds the memory and the time that go into computing constants.
class FoldingBudget {
 public:
  /// Throws InputError once the total is above `most_constant_values`.
  void spend(std::size_t values);

 private:
  std::size_t spent_ = 0;
};

using Integers = std::vector<std::int64_t>;

/// Its methods throw InputError where the operator's inputs or attributes are not as expected.
struct Call {
  const Step& step;
  std::vector<const Value*> inputs;  ///< null where one is left out
  NetworkBuilder& builder;
  FoldingBudget& budget;
  std::int64_t opset = 0;
  /// The size of the file's batch where one sample stands for it, on the first axis of each
  /// tensor. Nothing may then work along that axis. Otherwise 0.
  std::size_t batch = 0;
  std::size_t output = 0;  ///< which of the operator's outputs is wanted

  [[nodiscard]] bool has(std::size_t input) const;
  [[nodiscard]] const Value& value(std::size_t input) const;
  [[nodiscard]] const Tensor& tensor(std::size_t input) const;
  [[nodiscard]] const Constant& constant(std::size_t input) const;
  [[nodiscard]] const Array& array(std::size_t input) const;
  /// Refuses a constant that a runtime may have rounded. Discontinuous operators need this.
  [[nodiscard]] const Array& unrounded_array(std::size_t input) const;
  /// The first input that depends on the network's, or else the first. Null if there is none.
  [[nodiscard]] const Value* operand() const;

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
  /// The axes of the first input that a reduction runs over, and the shape of its result.
  [[nodiscard]] std::vector<std::size_t> reduced_axes() const;
  [[nodiscard]] Shape reduced_shape() const;
  [[nodiscard]] bool is_batched(const Value& x) const { return batch > 0 && x.tensor; }
  void check_samples_stay_apart(const Value& x, bool they_do) const;

  [[nodiscard]] Value select(const Value& x, const Selection& selection) const;
  [[nodiscard]] Value transpose(const Value& x, std::span<const std::size_t> order) const;
  [[nodiscard]] Tensor zeros(const Shape& shape) const;
  /// Element by element, with broadcasting.
  [[nodiscard]] Value combine(Arithmetic operation, const Value& a, const Value& b) const;
  /// `apply(weights)`, for a function that is linear in them, even where doubles do not hold them.
  /// `rows` has an entry for each run of weights that gives one output, and broadcasts to those.
  [[nodiscard]] Tensor weighted(const Constant& weights, const Shape& rows,
                                const std::function<Tensor(const Array&)>& apply) const;
};

Value reshape(const Value& x, Shape shape);
Shape extents_of(const Integers& integers);
/// The shape without a leading axis of 1, as networks store it.
Shape without_batch(Shape shape);

/// Refuses the operator that was dropped on the way to x, as the call needs its true result.
[[noreturn]] void refuse_after_ending(const Value& x);

/// What an operator may work on, given that the network computes with real numbers.
enum class Takes : std::uint8_t {
  anything,   ///< it moves or picks values, or checks their type itself
  sums,       ///< of integer tensors only int64, as narrower ones wrap around
  reals,      ///< on integers it would round
  constants,  ///< of any type
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

/// All that an operator understands. A node that has more is refused before it is translated.
struct Operator {
  std::string_view type;
  Value (*translate)(const Call&);
  std::size_t most_inputs;
  std::string_view attributes;  ///< with spaces between them
  Takes takes;
  bool may_follow_ending = false;
};

std::vector<Operator> shape_operators();
std::vector<Operator> constant_operators();
std::vector<Operator> arithmetic_operators();
std::vector<Operator> layer_operators();
std::vector<Operator> unit_operators();
std::vector<Operator> resize_operators();
std::vector<Operator> ending_operators();

/// Null for an operator that is not supported.
const Operator* find_operator(std::string_view type);

/// Translates a node. All that it has is either understood or refused by name, with InputError.
Value result_of(const Call& call);

/// A stand-in for a result of which only the shape is used. So an operator that is not piecewise
/// linear is accepted there.
Value placeholder_for(const Call& call);

// These are parts of operators that another file defines.

/// Add, Sub, Mul or Div, where `a` or `b` comes from a dropped operator.
Value arithmetic_on_ending(const Call& call, const Value& a, const Value& b);
Value concatenate_endings(const Call& call, std::size_t axis);
Array mapped(Array array, const std::function<double(double)>& rule);
/// Max or Min.
Value extremum_of_constants(const Call& call);
/// Div, which rounds towards zero.
Value quotient_of_integers(const Value& a, const Value& b);

}  // namespace dualgraph::onnx_io
