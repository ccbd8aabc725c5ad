#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "dualgraph/domain.hpp"

namespace dualgraph {

using Shape = std::vector<std::size_t>;

/// The function x -> weights x + bias.
struct AffineMap {
  std::vector<std::vector<double>> weights;  ///< a row for each output
  std::vector<double> bias;
};

/// Which output names the class. A single output y stands for the two outputs (0, y), and of equal
/// ones the first wins. So `lowest` gives the class that `highest` would with all outputs negated.
enum class Winner : std::uint8_t { highest, lowest };

struct HiddenLayer {
  std::string name;
  Shape shape;
  std::size_t first_neuron = 0;  ///< its place in a sign vector
  std::size_t width = 0;
};

struct Choice;
struct DenseMap;
struct Layer;
struct Node;

/// A piecewise linear function. Its weights are read as exact real numbers.
class Network {
 public:
  /// Each map but the last is followed by a ReLU, which has `leaky_slope` below zero. Throws
  /// InputError if the shapes do not chain, or if a number is not finite.
  static Network from_arrays(const std::vector<AffineMap>& maps, double leaky_slope = 0);

  Network(const Network& other);
  Network(Network&& other) noexcept;
  Network& operator=(const Network& other);
  Network& operator=(Network&& other) noexcept;
  ~Network();

  [[nodiscard]] const Shape& input_shape() const;
  [[nodiscard]] std::size_t inputs() const;
  [[nodiscard]] std::size_t outputs() const;
  /// The bits of a sign vector that do not belong to max pooling.
  [[nodiscard]] std::size_t neurons() const { return neurons_; }
  /// The length of a region's pattern: the neurons, and k - 1 bits for a pooling window of k
  /// values.
  [[nodiscard]] std::size_t bits() const { return units_.size(); }
  /// The weights and biases that training would set.
  [[nodiscard]] std::size_t parameters() const;
  /// The layers of `neurons`, counted without those of max pooling.
  [[nodiscard]] std::vector<HiddenLayer> hidden_layers() const;
  /// The layers of `bits`.
  [[nodiscard]] std::vector<HiddenLayer> pattern_layers() const;

  /// What its reader left out at the model's end, such as "Softmax"; or nothing. The outputs are
  /// then the values before that.
  [[nodiscard]] const std::string& dropped_ending() const { return dropped_ending_; }

  /// The comparison ignores `dropped_ending`.
  bool operator==(const Network& other) const;

  // The rest is for the library's own use, and may change in any release.

  explicit Network(Shape input_shape);
  /// Appends a node and returns its number. Throws InputError, naming the node, if its sizes do
  /// not chain or a weight is not finite.
  std::size_t add(Node node);
  /// These append a node that is fed by the last one.
  std::size_t add_dense(std::string name, DenseMap weights, std::vector<double> bias);
  std::size_t add_rectifier(std::string name, double slope = 0);
  void set_dropped_ending(std::string ending) { dropped_ending_ = std::move(ending); }
  /// Node 0 is the input and the last node is the output.
  [[nodiscard]] std::span<const Node> nodes() const;
  [[nodiscard]] std::span<const Layer> layers() const;
  [[nodiscard]] std::size_t layer_of(std::size_t neuron) const;
  /// The unit that a neuron belongs to, as a place among the values of its layer's node.
  [[nodiscard]] std::size_t unit_of(std::size_t neuron) const { return units_[neuron]; }
  /// A unit of a layer that is an extremum.
  [[nodiscard]] Choice choice(const Layer& layer, std::size_t unit) const;

 private:
  void add_layer(const Node& node);

  std::vector<Node> nodes_;
  std::vector<Layer> layers_;
  std::vector<std::uint32_t> units_;
  std::size_t neurons_ = 0;
  std::string dropped_ending_;
};

/// The network on the flat through some points, as a network of the coordinates t in
/// p0 + t1 (p1 - p0) + ... Nothing is rounded. Throws InputError unless there are two or more
/// affinely independent points of the right size.
Network sliced(const Network& network, std::span<const std::vector<double>> points);

/// What every job on a network starts from.
struct Problem {
  Network network;
  Domain domain = Domain::unbounded(network.inputs());
  std::vector<std::filesystem::path> files = {};  ///< those that it was read from
};

}  // namespace dualgraph
