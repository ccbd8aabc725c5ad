#include "io/onnx/onnx_network.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "io/containers/input_file.hpp"
#include "io/containers/refuse.hpp"
#include "io/onnx/call.hpp"
#include "io/onnx/plan.hpp"

namespace dualgraph {
namespace onnx_io {
namespace {

/// The newest operator set whose definitions the translations follow.
constexpr std::int64_t newest_opset = 26;

/// Names from the file must not break a message's single line.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, '?');
  return text;
}

/// The inputs whose values matter. They are the network's.
std::vector<ModelInput> joined_inputs(const Plan& plan) {
  std::vector<ModelInput> inputs;
  std::ranges::copy_if(plan.inputs, std::back_inserter(inputs),
                       [&](const ModelInput& input) { return plan.valued.contains(input.name); });
  if (inputs.empty()) {
    refuse("the output '{}' does not depend on an input", plan.output);
  }
  return inputs;
}

/// The input's shape, with 1 for a first axis that is open or is the `batch`.
Shape shape_read(const ModelInput& input, std::size_t batch) {
  Shape shape = input.shape;
  if (!shape.empty() && (shape[0] == 0 || batch > 0)) {
    shape[0] = 1;
  }
  return shape;
}

Shape joined_shape(const std::vector<ModelInput>& inputs, std::size_t batch) {
  if (inputs.size() == 1 && !inputs[0].shape.empty()) {
    return without_batch(shape_read(inputs[0], batch));
  }
  std::size_t size = 0;
  for (const ModelInput& input : inputs) {
    size += checked_size(shape_read(input, batch), most_computed_values);
  }
  return {size};
}

std::string notice_of_ending(const Value& output) {
  std::string meaning = size_of(output.tensor->shape) == 1
                            ? "the class is 1 where the output is above 0"
                            : "the class is the position of the largest output";
  if (output.ending == Ending::heads) {
    meaning += " within each of its groups";
  } else if (output.ending == Ending::rescaled) {
    meaning =
        "the outputs are the values before it, and as the model rescales them afterwards, the "
        "class may differ from the model's";
  }
  return fmt::format("the model's end is dropped, from the {} node '{}' on; {}",
                     output.first_dropped->type, output.first_dropped->name, meaning);
}

class Translation {
 public:
  /// `batch` is as in Call.
  Translation(const Model& model, const Plan& plan, std::size_t batch)
      : model_(model),
        plan_(plan),
        batch_(batch),
        builder_(joined_shape(joined_inputs(plan), batch)) {
    for (const auto& [name, literal] : model.constants) {
      values_[name] = value_of(literal);
    }
    add_inputs();
  }

  LoadedNetwork run() && {
    for (const Step* step : plan_.steps) {
      for (std::size_t output = 0; output < step->outputs.size(); ++output) {
        if (plan_.needed.contains(step->outputs[output])) {
          about(fmt::format("{} node '{}'", step->type, step->name),
                [&] { translate(*step, output); });
        }
      }
    }
    const Value& output = values_.at(plan_.output);
    if (!output.tensor) {
      refuse("the model's output is a constant");
    }
    if (output.ending == Ending::complement || output.ending == Ending::normaliser) {
      refuse("the model ends in {}, which is not piecewise linear",
             output.ending == Ending::complement ? "1 - Sigmoid" : "ReduceLogSumExp");
    }
    if (output.first_dropped) {
      notices_.push_back(notice_of_ending(output));
    }
    if (narrow_type_ != nullptr) {
      notices_.push_back(
          fmt::format("the model casts to {}, but the network does not round", narrow_type_->name));
    }
    Network network = std::move(builder_).finish(*output.tensor);
    network.set_dropped_ending(output.first_dropped ? output.first_dropped->type : "");
    return {std::move(network), {}, std::move(notices_)};
  }

 private:
  void add_inputs() {
    std::size_t first = 0;
    std::vector<std::string> parts;
    for (const ModelInput& input : plan_.inputs) {
      const Shape shape = shape_read(input, batch_);
      Selection part{shape, positions(checked_size(shape), first)};
      if (plan_.valued.contains(input.name)) {
        first += part.places.size();
        parts.push_back(fmt::format("'{}' {}", input.name, describe(shape)));
        if (input.type->is_integral()) {
          notices_.push_back(fmt::format(
              "the input '{}' has the type {}, and the network extends it to real numbers",
              input.name, input.type->name));
        }
      } else {
        std::ranges::fill(part.places, Selection::zero);
      }
      builder_.begin_layer(on_one_line(input.name));
      Value& value = values_[input.name] = value_of(builder_.select(builder_.input(), part));
      value.type = input.type;
    }
    if (parts.size() > 1) {
      notices_.push_back(fmt::format("the inputs {} are joined into one vector, in this order",
                                     fmt::join(parts, ", ")));
    }
  }

  void translate(const Step& step, std::size_t output) {
    Call call{step, {}, builder_, budget_, model_.opset, batch_, output};
    for (const std::string& name : step.inputs) {
      call.inputs.push_back(name.empty() ? nullptr : &values_.at(name));
    }
    builder_.begin_layer(on_one_line(step.name));
    const std::string& name = step.outputs[output];
    Value result = plan_.valued.contains(name) ? result_of(call) : placeholder_for(call);
    call.check_samples_stay_apart(result, !result.shape.empty() && result.shape[0] == 1);
    if (step.type.starts_with("Cast") && result.tensor && !result.type->is_integral() &&
        result.type->digits < float_type.digits) {
      narrow_type_ = result.type;
    }
    values_[name] = std::move(result);
  }

  const Model& model_;
  const Plan& plan_;
  std::size_t batch_;
  NetworkBuilder builder_;
  FoldingBudget budget_;
  std::map<std::string, Value> values_;
  std::vector<std::string> notices_;
  const NumberType* narrow_type_ = nullptr;  ///< of 16 bits, if computed values are cast to one
};

/// The extent above 1 that all inputs have on the first of several axes, or else 0.
std::size_t possible_batch(const Plan& plan) {
  const Shape first = joined_inputs(plan).front().shape;
  const auto has_it = [&](const ModelInput& input) {
    return input.shape.size() > 1 && input.shape[0] == first[0];
  };
  return first.size() > 1 && first[0] > 1 && std::ranges::all_of(plan.inputs, has_it) ? first[0]
                                                                                      : 0;
}

/// A first axis of fixed extent is a batch if the model treats each sample alike and by itself.
LoadedNetwork network_of(const Model& model, const Plan& plan) {
  const std::size_t batch = possible_batch(plan);
  if (batch == 0) {
    return Translation(model, plan, 0).run();
  }
  const std::string shape = describe(joined_inputs(plan).front().shape);
  try {
    LoadedNetwork loaded = Translation(model, plan, batch).run();
    loaded.notices.push_back(
        fmt::format("the input {} is a batch, and the network is that of one sample", shape));
    return loaded;
  } catch (const InputError& as_batch) {
    try {
      LoadedNetwork loaded = Translation(model, plan, 0).run();
      loaded.notices.push_back(fmt::format("the input {} is taken as one sample", shape));
      return loaded;
    } catch (const InputError&) {
      throw as_batch;
    }
  }
}

LoadedNetwork read_network_of(const Model& model, const ReadingOptions& options) {
  const Plan plan = plan_of(model, options.tensor);
  const bool had_choice = !options.tensor && model.outputs.size() > 1;
  const std::string choice =
      fmt::format("of the model's {} outputs, only '{}' is read; `tensor` chooses among {}",
                  model.outputs.size(), plan.output, listed_outputs(model));
  try {
    LoadedNetwork loaded = network_of(model, plan);
    if (had_choice) {
      loaded.notices.push_back(choice);
    }
    if (model.opset > newest_opset) {
      loaded.notices.push_back(
          fmt::format("operator set {} is read by the definitions of {}, the newest that is known",
                      model.opset, newest_opset));
    }
    std::ranges::transform(loaded.notices, loaded.notices.begin(), on_one_line);
    loaded.weight_files = model.external_files;
    return loaded;
  } catch (const InputError& error) {
    // A model that was saved without its weights has them as inputs.
    const bool may_lack_weights = plan.inputs.size() > 1 && model.constants.empty();
    refuse("{}{}{}", error.what(), had_choice ? "; " + choice : "",
           may_lack_weights ? "; the model has several inputs: was it exported without its weights?"
                            : "");
  }
}

}  // namespace
}  // namespace onnx_io

bool looks_like_onnx(const std::filesystem::path& file) {
  constexpr char tag_of_ir_version = 0x08;
  return read_start(file, 1).starts_with(tag_of_ir_version);
}

LoadedNetwork read_onnx_network(const std::filesystem::path& file, const ReadingOptions& options) {
  return parse_onnx_network(read_bytes(file, std::numeric_limits<int>::max()), options, file);
}

LoadedNetwork parse_onnx_network(std::string bytes, const ReadingOptions& options,
                                 const std::filesystem::path& file) {
  try {
    // The bytes are freed before the network takes its room.
    const onnx_io::Model model = onnx_io::parse_model(std::exchange(bytes, {}), file);
    return onnx_io::read_network_of(model, options);
  } catch (const InputError& error) {
    throw InputError(onnx_io::on_one_line(error.what()));
  }
}

}  // namespace dualgraph
