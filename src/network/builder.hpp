// Turns the layers of a model file into the nodes of a network. No weight is ever rounded: steps
// are merged only where that is exact. Tensors have no batch axis unless the caller keeps one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "network/network.hpp"

namespace dualgraph {

/// The values of a node, seen in some shape.
struct Tensor {
  std::size_t node = 0;
  Shape shape;
};

using Operand = std::variant<Tensor, Array>;

/// Views the same values in another shape, without adding a node.
Tensor reshaped(const Tensor& tensor, Shape shape);

/// How a convolution or a pooling slides over [channel, (row,) column]. Each list has one entry
/// per spatial axis, or is empty for the default.
struct Window {
  enum class Padding : std::uint8_t {
    listed,
    same_upper,  ///< to ceil(extent / stride) outputs, with an odd one after: Keras's "same"
    same_lower,
  };

  Shape kernel;  ///< empty: that of a convolution's weights, or all of a pooling's input
  Shape stride;
  Shape dilation;
  Shape before;
  Shape after;
  Padding padding = Padding::listed;
  bool round_up = false;       ///< keep a last window that hangs over the end
  bool channels_last = false;  ///< the input and the result are [(row,) column, channel]
};

/// One value per position on the channel axis in each list.
struct Normalisation {
  std::vector<double> mean;
  std::vector<double> variance;
  std::vector<double> scale;
  std::vector<double> shift;
  double epsilon = 0;
};

enum class Arithmetic : std::uint8_t { add, multiply, divide };

/// Every method throws InputError for shapes that do not fit or are above a limit. The message
/// leaves it to the caller to say which layer that was.
class NetworkBuilder {
 public:
  /// Weights, biases and indices of all nodes together.
  static constexpr std::size_t most_values = std::size_t{1} << 29;

  explicit NetworkBuilder(Shape input_shape);

  [[nodiscard]] Tensor input() const { return {0, nodes_.front().shape}; }
  /// Names the nodes that the following calls add.
  void begin_layer(std::string name) { name_ = std::move(name); }

  /// Over the last axis, with weights [outputs, inputs].
  Tensor dense(const Tensor& x, const Array& weights);
  /// With weights [outputs, channels / groups, (rows,) columns] and a bias per output channel, or
  /// none.
  Tensor convolve(const Tensor& x, const Array& weights, std::span<const double> bias,
                  Window window);
  Tensor average_pool(const Tensor& x, const Window& window, bool count_padding);
  Tensor max_pool(const Tensor& x, const Window& window);
  Tensor normalise(const Tensor& x, std::size_t channel_axis, const Normalisation& statistics);
  /// These keep the axes, with an extent of 1.
  Tensor sum_over(const Tensor& x, std::span<const std::size_t> axes);
  Tensor mean_over(const Tensor& x, std::span<const std::size_t> axes);

  /// Both sides are broadcast by NumPy's rules.
  Tensor add(const Tensor& x, const Array& constant);
  Tensor subtract(const Tensor& x, Array constant);
  Tensor multiply(const Tensor& x, const Array& constant);
  Tensor divide(const Tensor& x, const Array& constant);
  Tensor add(const Tensor& x, const Tensor& y);
  Tensor subtract(const Tensor& x, const Tensor& y);

  Tensor concatenate(std::span<const Tensor> parts, std::size_t axis);
  /// A transposition, slice or padding.
  Tensor select(const Tensor& x, const Selection& selection);

  /// A hidden layer, with slopes that are broadcast to x.
  Tensor rectify(const Tensor& x, const Array& slopes);
  /// Element by element, of operands that are broadcast. One at least is a tensor. The maximum of
  /// a tensor and zeros is a rectifier. An infinite constant that cannot win gets no bit.
  Tensor extremum(std::span<const Operand> operands, Extremum::Kind kind);
  /// This keeps the axes, with an extent of 1.
  Tensor extremum_over(const Tensor& x, std::span<const std::size_t> axes, Extremum::Kind kind);
  /// Each window lists places in x.
  Tensor extremum_in(const Tensor& x, std::span<const Shape> windows, Extremum::Kind kind);
  /// min(max(x, lower), upper): a layer with the bits x > lower, and one with x > upper. A bound
  /// that is infinite gets none.
  Tensor clip(const Tensor& x, const Array& lower, const Array& upper);
  Tensor clip(const Tensor& x, double lower, double upper) {
    return clip(x, Array{{}, {lower}}, Array{{}, {upper}});
  }
  /// Rises from 0 at -reach to 1 at reach.
  Tensor hard_sigmoid(const Tensor& x, double reach);

  /// Leaves out the nodes that `output` does not depend on.
  Network finish(const Tensor& output) &&;

 private:
  /// Counts values against the limit, before they are allocated.
  void reserve(const Shape& values);
  Tensor append(Shape shape, Node::Operation operation);
  Tensor append_linear(Shape shape, std::vector<Term> terms);
  Term term_of(const Tensor& x, const Selection& selection);
  /// Adds no arithmetic for a constant that changes nothing.
  Tensor elementwise(const Tensor& x, const Array& constant, Arithmetic operation);
  /// A row of ones for each run of places along the axes, and the shape of the rows.
  std::pair<SparseMap, Shape> runs_along(const Tensor& x, std::span<const std::size_t> axes);
  /// Each row's entries are a window.
  Tensor choose(const Tensor& x, SparseMap windows, Shape shape, Extremum::Kind kind);
  Tensor channels_first(const Tensor& x, const Window& window);
  Tensor channels_as_given(const Tensor& x, const Window& window);

  std::vector<Node> nodes_;
  std::string name_;
  std::size_t values_ = 0;
};

}  // namespace dualgraph
