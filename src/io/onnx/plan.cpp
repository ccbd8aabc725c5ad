#include "io/onnx/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

using Names = std::set<std::string>;

enum class Need : std::uint8_t { shapes_too, values };

/// A model's steps, found by the tensors that they compute.
class Dependencies {
 public:
  explicit Dependencies(const Model& model) {
    for (const Step& step : model.steps) {
      for (const std::string& output : step.outputs) {
        producers_.emplace(output, &step);
      }
    }
    producers_.erase("");
  }

  /// Null for an input or an initializer.
  [[nodiscard]] const Step* producer(const std::string& name) const {
    const auto found = producers_.find(name);
    return found == producers_.end() ? nullptr : found->second;
  }

  /// The `pending` tensors, and all that they are computed from.
  [[nodiscard]] Names with_sources(std::vector<std::string> pending, Need need) const {
    Names names;
    while (!pending.empty()) {
      const std::string name = std::move(pending.back());
      pending.pop_back();
      const Step* step = producer(name);
      if (!name.empty() && names.insert(name).second && step != nullptr &&
          (need == Need::shapes_too || (step->type != "Shape" && step->type != "Size"))) {
        pending.insert(pending.end(), step->inputs.begin(), step->inputs.end());
      }
    }
    return names;
  }

  /// In the file's order, which is that of their addresses.
  [[nodiscard]] std::set<const Step*> producers(const Names& names) const {
    std::set<const Step*> steps;
    for (const std::string& name : names) {
      steps.insert(producer(name));
    }
    steps.erase(nullptr);
    return steps;
  }

 private:
  std::map<std::string, const Step*> producers_;
};

/// The outputs that no other one is computed from.
std::vector<std::string> final_outputs(const Model& model, const Dependencies& dependencies) {
  Names read;
  for (const Step* step :
       dependencies.producers(dependencies.with_sources(model.outputs, Need::shapes_too))) {
    read.insert(step->inputs.begin(), step->inputs.end());
  }
  std::vector<std::string> outputs;
  std::ranges::copy_if(model.outputs, std::back_inserter(outputs),
                       [&](const std::string& name) { return !read.contains(name); });
  return outputs.empty() ? model.outputs : outputs;
}

/// An operator that is not known may be anything, so it counts as a hidden layer. Abs, Min and
/// pooling do not count, since that would change which output is read of some models.
bool is_hidden_layer(const Step* step) {
  const Operator* known = find_operator(step->type);
  return known == nullptr || step->type.ends_with("Relu") ||
         is_listed("Clip HardSigmoid Max ReduceMax ReduceMin", step->type);
}

bool has_weights(const Step* step) {
  return step->type == "Gemm" || step->type == "MatMul" || step->type.starts_with("Conv");
}

/// The first final output that is more than a constant or a state that is handed on: it has a
/// hidden layer, or weights on an input of the first output that has one.
std::string main_output(const Model& model, const Dependencies& dependencies) {
  const std::vector<std::string> outputs = final_outputs(model, dependencies);
  if (outputs.empty()) {
    refuse("the model has no output");
  }
  const auto sources = [&](const std::string& name) {
    return dependencies.with_sources({name}, Need::values);
  };
  const auto is_deep = [&](const std::string& name) {
    return std::ranges::any_of(dependencies.producers(sources(name)), is_hidden_layer);
  };
  const auto deep = std::ranges::find_if(outputs, is_deep);
  const Names main =
      deep == outputs.end() ? dependencies.with_sources(outputs, Need::values) : sources(*deep);
  const auto chosen = std::find_if(outputs.begin(), deep, [&](const std::string& name) {
    const Names own = sources(name);
    return std::ranges::any_of(dependencies.producers(own), has_weights) &&
           std::ranges::any_of(model.inputs, [&](const ModelInput& input) {
             return own.contains(input.name) && main.contains(input.name);
           });
  });
  return chosen == outputs.end() ? outputs.front() : *chosen;
}

/// A. Kahn, "Topological sorting of large networks", Communications of the ACM 5, 1962. This always
/// takes the earliest step that is ready, since the order numbers the neurons.
std::vector<const Step*> in_order(const std::set<const Step*>& steps,
                                  const Dependencies& dependencies) {
  std::map<const Step*, std::size_t> waiting;
  std::map<const Step*, std::vector<const Step*>> readers;
  std::set<const Step*> ready;
  for (const Step* step : steps) {
    for (const std::string& input : step->inputs) {
      if (const Step* source = dependencies.producer(input)) {
        ++waiting[step];
        readers[source].push_back(step);
      }
    }
    if (!waiting.contains(step)) {
      ready.insert(step);
    }
  }
  std::vector<const Step*> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const Step* reader : readers[order.back()]) {
      if (--waiting[reader] == 0) {
        waiting.erase(reader);
        ready.insert(reader);
      }
    }
  }
  if (!waiting.empty()) {
    const Step& stuck = *waiting.begin()->first;
    refuse("{} node '{}': it depends on a cycle of nodes", stuck.type, stuck.name);
  }
  return order;
}

}  // namespace

Plan plan_of(const Model& model, const std::optional<std::string>& tensor) {
  const Dependencies dependencies(model);
  Names inputs;
  for (const ModelInput& input : model.inputs) {
    inputs.insert(input.name);
  }
  const auto exists = [&](const std::string& name) {
    return dependencies.producer(name) != nullptr || model.constants.contains(name) ||
           inputs.contains(name);
  };
  if (tensor && (tensor->empty() || !exists(*tensor))) {
    refuse("the model has no tensor '{}'; its outputs are {}", *tensor, listed_outputs(model));
  }
  Plan plan;
  plan.output = tensor ? *tensor : main_output(model, dependencies);
  plan.needed = dependencies.with_sources({plan.output}, Need::shapes_too);
  plan.valued = dependencies.with_sources({plan.output}, Need::values);
  for (const std::string& name : plan.needed) {
    if (const auto fault = model.faults.find(name); fault != model.faults.end()) {
      refuse("'{}' {}", name, fault->second);
    }
    if (!exists(name)) {
      refuse("no node computes '{}'", name);
    }
  }
  plan.steps = in_order(dependencies.producers(plan.needed), dependencies);
  std::ranges::copy_if(model.inputs, std::back_inserter(plan.inputs),
                       [&](const ModelInput& input) { return plan.needed.contains(input.name); });
  return plan;
}

std::string listed_outputs(const Model& model) {
  constexpr std::size_t most_listed = 20;
  std::string list;
  for (std::size_t index = 0; index < std::min(model.outputs.size(), most_listed); ++index) {
    list += fmt::format("{}'{}'", index == 0 ? "" : ", ", model.outputs[index]);
  }
  return model.outputs.size() > most_listed ? list + ", ..." : list;
}

}  // namespace dualgraph::onnx_io
