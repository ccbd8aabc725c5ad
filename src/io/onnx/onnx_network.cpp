#include "io/onnx/onnx_network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <set>

#include "core/text.hpp"
#include "io/input_file.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph {
namespace onnx_io {
namespace {

using Names = std::set<std::string>;

/// Names from the file must not break a message's single line.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, '?');
  return text;
}

/// `names`, and those of all tensors that they are computed from.
Names with_sources(const Model& model, Names names) {
  for (const Step& step : std::views::reverse(model.steps)) {
    const auto is_needed = [&](const std::string& name) {
      return !name.empty() && names.contains(name);
    };
    if (std::ranges::any_of(step.outputs, is_needed)) {
      names.insert(step.inputs.begin(), step.inputs.end());
    }
  }
  names.erase("");
  return names;
}

/// The first output that no other one is computed from.
std::string main_output(const Model& model) {
  const Names needed = with_sources(model, {model.outputs.begin(), model.outputs.end()});
  Names read;
  for (const Step& step : model.steps) {
    if (std::ranges::any_of(step.outputs,
                            [&](const auto& name) { return needed.contains(name); })) {
      read.insert(step.inputs.begin(), step.inputs.end());
    }
  }
  for (const std::string& output : model.outputs) {
    if (!read.contains(output)) {
      return output;
    }
  }
  throw InputError("the model has no output");
}

std::string only_input(const Model& model, const Names& needed) {
  std::vector<std::string> used;
  for (const auto& [name, shape] : model.inputs) {
    if (needed.contains(name)) {
      used.push_back(name);
    }
  }
  if (used.empty()) {
    throw InputError("the model's output does not depend on an input");
  }
  if (used.size() > 1) {
    throw InputError(
        fmt::format("the model has {} inputs, such as '{}' and '{}', but only one is "
                    "supported; was it exported without its weights?",
                    used.size(), used[0], used[1]));
  }
  const Shape& shape = model.inputs.at(used[0]);
  if (shape.empty() || std::count(shape.begin() + 1, shape.end(), 0) > 0) {
    throw InputError(
        fmt::format("the input '{}' has no fixed shape: only its first axis may be open", used[0]));
  }
  return used[0];
}

const Operator& operator_of(const Step& step) {
  for (const auto table :
       {shape_operators(), arithmetic_operators(), layer_operators(), ending_operators()}) {
    const auto found = std::ranges::find(table, step.type, &Operator::type);
    if (found == table.end()) {
      continue;
    }
    const auto known = split(found->attributes, ' ');
    for (const auto& [name, attribute] : step.attributes) {
      if (std::ranges::count(known, name) == 0) {
        throw InputError(fmt::format("the attribute '{}' is not supported", name));
      }
    }
    return *found;
  }
  throw InputError("the operator is not supported");
}

/// The part of a model that leads from its input to its output.
struct Plan {
  explicit Plan(const Model& model)
      : output(main_output(model)),
        needed(with_sources(model, {output})),
        input(only_input(model, needed)) {}

  std::string output;
  Names needed;
  std::string input;
};

class Translation {
 public:
  /// `batch` is as in Call.
  Translation(const Model& model, const Plan& plan, const Shape& input_shape, std::size_t batch)
      : model_(model), plan_(plan), batch_(batch), builder_(without_batch(input_shape)) {
    for (const auto& [name, constant] : model.constants) {
      values_[name] = value_of(constant);
    }
    values_[plan.input] = value_of(reshaped(builder_.input(), input_shape));
  }

  LoadedNetwork run() && {
    for (const Step& step : model_.steps) {
      for (std::size_t output = 0; output < step.outputs.size(); ++output) {
        if (plan_.needed.contains(step.outputs[output])) {
          about(fmt::format("{} node '{}'", step.type, step.name),
                [&] { translate(step, output); });
        }
      }
    }
    const Value& output = find(plan_.output);
    if (!output.tensor) {
      throw InputError("the model's output is a constant");
    }
    if (output.ending == Ending::complement) {
      throw InputError("the model ends in 1 - Sigmoid, which is not piecewise linear");
    }
    return {std::move(builder_).finish(*output.tensor), {}, notices_for(output)};
  }

 private:
  [[nodiscard]] const Value& find(const std::string& name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) {
      throw InputError(fmt::format("no earlier node computes '{}'", name));
    }
    return found->second;
  }

  void translate(const Step& step, std::size_t output) {
    const Operator& translator = operator_of(step);
    if (output > 0 && step.type != "Split") {
      throw InputError("only its first output is supported");
    }
    Call call{step, {}, builder_, model_.opset, batch_, output};
    for (const std::string& name : step.inputs) {
      call.inputs.push_back(name.empty() ? nullptr : &find(name));
      if (!name.empty() && find(name).ending != Ending::none && !translator.may_follow_ending) {
        refuse_after_ending(find(name));
      }
    }
    builder_.begin_layer(on_one_line(step.name));
    Value result = translator.translate(call);
    call.check_samples_stay_apart(result, !result.shape.empty() && result.shape[0] == 1);
    check_limits(result);
    if (!values_.emplace(step.outputs[output], std::move(result)).second) {
      throw InputError(fmt::format("'{}' is computed twice", step.outputs[output]));
    }
  }

  void check_limits(const Value& result) {
    folded_values_ += result.tensor ? 0 : size_of(result.shape);
    if (folded_values_ > most_constant_values || result.shape.size() > most_axes) {
      throw InputError(fmt::format("it is above the limit of {} constant values or {} axes",
                                   most_constant_values, most_axes));
    }
  }

  [[nodiscard]] std::vector<std::string> notices_for(const Value& output) const {
    std::vector<std::string> notices;
    if (output.first_dropped) {
      const char* meaning = size_of(output.tensor->shape) == 1
                                ? "the class is 1 where the output is above 0"
                                : "the class is the position of the largest output";
      notices.push_back(on_one_line(
          fmt::format("the model's end is dropped, from the {} node '{}' on; {}{}",
                      output.first_dropped->type, output.first_dropped->name, meaning,
                      output.ending == Ending::heads ? " within each of its groups" : "")));
    }
    if (model_.outputs.size() > 1) {
      notices.push_back(on_one_line(fmt::format("of the model's {} outputs, only '{}' is read",
                                                model_.outputs.size(), plan_.output)));
    }
    return notices;
  }

  const Model& model_;
  const Plan& plan_;
  std::size_t batch_;
  NetworkBuilder builder_;
  std::map<std::string, Value> values_;
  std::size_t folded_values_ = 0;
};

/// A first axis of fixed extent is a batch if the model treats each sample alike and by itself.
LoadedNetwork network_of(const Model& model) {
  const Plan plan(model);
  Shape shape = model.inputs.at(plan.input);
  shape[0] = std::max<std::size_t>(shape[0], 1);
  if (shape[0] == 1 || shape.size() == 1) {
    return Translation(model, plan, shape, 0).run();
  }
  try {
    Shape sample = shape;
    sample[0] = 1;
    LoadedNetwork loaded = Translation(model, plan, sample, shape[0]).run();
    loaded.notices.push_back(fmt::format(
        "the input {} is a batch, and the network is that of one sample", describe(shape)));
    return loaded;
  } catch (const InputError& as_batch) {
    try {
      LoadedNetwork loaded = Translation(model, plan, shape, 0).run();
      loaded.notices.push_back(fmt::format("the input {} is taken as one sample", describe(shape)));
      return loaded;
    } catch (const InputError&) {
      throw as_batch;
    }
  }
}

}  // namespace
}  // namespace onnx_io

bool looks_like_onnx(const std::filesystem::path& file) {
  constexpr int tag_of_ir_version = 0x08;
  return std::ifstream(file, std::ios::binary).get() == tag_of_ir_version;
}

LoadedNetwork read_onnx_network(const std::filesystem::path& file,
                                const ReadingOptions& /*options*/) {
  try {
    return onnx_io::network_of(onnx_io::read_model(file));
  } catch (const InputError& error) {
    throw InputError(onnx_io::on_one_line(error.what()));
  }
}

}  // namespace dualgraph
