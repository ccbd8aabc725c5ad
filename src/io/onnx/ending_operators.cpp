// The operators that turn a classifier's outputs into probabilities or a label. They are dropped,
// so each must keep the arg-max of the tensor before them, or the sign of its single value.
#include <algorithm>
#include <array>
#include <functional>

#include "dualgraph/error.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

Value ended(const Call& call, Value x, Ending ending) {
  if (!x.tensor) {
    throw InputError("its input must depend on the network's input");
  }
  x.ending = ending;
  x.first_dropped = x.first_dropped ? x.first_dropped : &call.step;
  return x;
}

/// The first input, if its values are still in the order of the tensor's.
const Value& ordered_input(const Call& call) {
  const Value& x = call.value(0);
  if (x.ending != Ending::none && x.ending != Ending::scores) {
    refuse_after_ending(x);
  }
  return x;
}

Value on_sigmoid(const Call& call) {
  const Value& x = call.value(0);
  return ended(call, x, size_of(x.shape) == 1 ? Ending::probability : Ending::scores);
}

Value on_tanh(const Call& call) {
  return ended(call, call.value(0), Ending::scores);
}

Value on_softmax(const Call& call) {
  const Value& x = ordered_input(call);
  // Before operator set 13, it ran over all axes from the given one on.
  const bool is_old = call.opset < 13;
  const std::size_t axis =
      call.axis(x, call.integer("axis", is_old && x.shape.size() > 1 ? 1 : -1));
  const std::size_t classes =
      is_old ? size_of({x.shape.begin() + axis, x.shape.end()}) : x.shape[axis];
  if (classes == 1) {
    throw InputError("it runs over a single value, so that its result is constant");
  }
  return ended(call, x, classes == size_of(x.shape) ? Ending::scores : Ending::heads);
}

/// As in log(softmax(x)), which some exporters write for a log-softmax.
Value on_log(const Call& call) {
  const Value& x = call.value(0);
  if ((x.ending != Ending::scores && x.ending != Ending::heads) ||
      x.first_dropped->type != "Softmax") {
    throw InputError("it is not piecewise linear");
  }
  return x;
}

Value on_arg_max(const Call& call) {
  call.require("select_last_index", 0);
  Value x = ended(call, ordered_input(call), Ending::label);
  const std::size_t axis = call.axis(x, call.integer("axis", 0));
  if (x.shape[axis] != size_of(x.shape) || x.shape[axis] == 1) {
    throw InputError("it does not choose among all the outputs");
  }
  x.shape.assign(x.shape.size() - (call.integer("keepdims", 1) == 0 ? 1 : 0), 1);
  return x;
}

Value on_zip_map(const Call& call) {
  return ended(call, ordered_input(call), Ending::scores);
}

/// Looks up the name of the predicted class.
Value on_array_feature_extractor(const Call& call) {
  if (call.value(1).ending != Ending::label || !call.has(0) || call.inputs[0]->tensor) {
    throw InputError("it may only look up the label of a predicted class");
  }
  return reshape(call.value(1), {1, 1});
}

constexpr std::array ending_table{
    Operator{"ArgMax", on_arg_max, "axis keepdims select_last_index", true},
    Operator{"Log", on_log, "", true},
    Operator{"LogSoftmax", on_softmax, "axis", true},
    Operator{"Sigmoid", on_sigmoid, ""},
    Operator{"Softmax", on_softmax, "axis", true},
    Operator{"Tanh", on_tanh, ""},
    Operator{"ai.onnx.ml.ArrayFeatureExtractor", on_array_feature_extractor, "", true},
    Operator{"ai.onnx.ml.ZipMap", on_zip_map, "classlabels_int64s classlabels_strings", true},
};

}  // namespace

std::span<const Operator> ending_operators() {
  return ending_table;
}

Value subtract_ending(const Call& call) {
  const Value& a = call.value(0);
  const Value& b = call.value(1);
  if (a.tensor || call.array(0).values != std::vector{1.0} || b.ending != Ending::probability) {
    refuse_after_ending(a.first_dropped ? a : b);
  }
  return ended(call, b, Ending::complement);
}

Value multiply_ending(const Call& call) {
  const std::size_t dropped = call.value(0).first_dropped ? 0 : 1;
  const Value& x = call.value(dropped);
  const Value& factor = call.value(1 - dropped);
  // A controller's tanh is often scaled to the range of its actions.
  if (x.ending != Ending::scores || x.first_dropped->type != "Tanh" || factor.tensor ||
      common_shape(x.shape, factor.shape) != x.shape) {
    refuse_after_ending(x);
  }
  const std::vector<double>& factors = factor.constant.array->values;
  if (!(factors[0] > 0) ||
      std::ranges::adjacent_find(factors, std::not_equal_to{}) != factors.end()) {
    refuse_after_ending(x);
  }
  return x;
}

Value concatenate_endings(const Call& call, std::size_t axis) {
  Value whole = call.value(0);
  if (call.inputs.size() == 2 && whole.ending == Ending::complement &&
      call.value(1).ending == Ending::probability && call.tensor(1).node == whole.tensor->node) {
    whole.shape[axis] = 2;
    return ended(call, whole, Ending::scores);
  }
  std::vector<Tensor> heads;
  for (const Value* x : call.inputs) {
    if (x && (x->ending == Ending::scores || x->ending == Ending::probability)) {
      heads.push_back(reshaped(*x->tensor, x->shape));
    }
  }
  if (heads.size() != call.inputs.size()) {
    refuse_after_ending(
        **std::ranges::find_if(call.inputs, [](const Value* x) { return x && x->first_dropped; }));
  }
  whole.tensor = call.builder.concatenate(heads, axis);
  whole.shape = whole.tensor->shape;
  return ended(call, whole, Ending::heads);
}

}  // namespace dualgraph::onnx_io
