#include "arrangement/changes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace dualgraph {
namespace {

/// The same windows on a single channel.
Convolution on_pixels(const Convolution& map) {
  Convolution single = map;
  single.input_channels = single.output_channels = single.groups = 1;
  return single;
}

}  // namespace

Changes::Changes(const Network& network)
    : network_(network), nodes_(network.nodes().size()), signs_(words_for(network.bits())) {
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    nodes_[node].changed = nodes_[node].reached = ValueSet(network.nodes()[node].size());
    if (const auto* affine = std::get_if<Affine>(&network.nodes()[node].operation)) {
      note_terms(node, *affine);
    }
  }
  for (const Layer& layer : network.layers()) {
    State& state = nodes_[layer.node];
    state.layer = &layer;
    state.reached = ValueSet(network.nodes()[layer.source].size());
    state.members = layer.is_extremum ? state.reached : ValueSet();
    state.fan_outs.resize(1);
    nodes_[layer.source].readers.push_back({layer.node, 0});
  }
}

void Changes::note_terms(std::size_t node, const Affine& affine) {
  State& state = nodes_[node];
  for (const Term& term : affine.terms) {
    nodes_[term.source].readers.push_back({node, state.fan_outs.size()});
    state.fan_outs.emplace_back();
    state.is_dense |= std::holds_alternative<DenseMap>(term.map);
    if (const auto* convolution = std::get_if<Convolution>(&term.map)) {
      const std::size_t pixels = convolution->output[0] * convolution->output[1];
      state.is_dense |= state.pixels != 0 && state.pixels != pixels;
      state.pixels = pixels;
    }
  }
}

const Changes::FanOut& Changes::fan_out(std::size_t node, std::size_t term) {
  std::optional<FanOut>& known = nodes_[node].fan_outs[term];
  if (known) {
    return *known;
  }
  const Node::Operation& operation = network_.nodes()[node].operation;
  LinearMap map;
  if (const auto* extremum = std::get_if<Extremum>(&operation)) {
    map = SparseMap{
        network_.nodes()[extremum->source].size(), extremum->window_starts, extremum->members, {}};
  } else {
    const LinearMap& own = std::get<Affine>(operation).terms[term].map;
    const auto* convolution = std::get_if<Convolution>(&own);
    map = convolution != nullptr ? LinearMap(on_pixels(*convolution)) : own;
  }
  FanOut& out = known.emplace();
  out.starts.resize(columns_of(map) + 1);
  for_each_entry(map, [&](std::size_t, std::size_t column, std::size_t) { ++out.starts[column]; });
  std::inclusive_scan(out.starts.begin(), out.starts.end(), out.starts.begin());
  out.readers.resize(out.starts.back());
  for_each_entry(map, [&](std::size_t row, std::size_t column, std::size_t) {
    out.readers[--out.starts[column]] = static_cast<std::uint32_t>(row);
  });
  return out;
}

void Changes::start_from(SignView signs) {
  std::ranges::copy(signs.first(signs_.size()), signs_.begin());
  for (State& state : nodes_) {
    state.reached.clear();
    state.members.clear();
  }
}

const ValueSet& Changes::advance(std::size_t node, SignView signs) {
  State& state = nodes_[node];
  state.changed.clear();
  state.layer != nullptr ? advance_hidden(state, signs)
                         : advance_affine(state, network_.nodes()[node].size());
  for (std::size_t at = 0; at < state.readers.size() && !state.changed.empty(); ++at) {
    pass_on(state.changed, state.readers[at]);
  }
  return state.changed;
}

void Changes::change_all(std::size_t node) {
  for (const Reader reader : nodes_[node].readers) {
    pass_on(ValueSet(), reader);
  }
}

void Changes::advance_affine(State& state, std::size_t size) {
  std::swap(state.changed, state.reached);
  const std::size_t count =
      state.pixels == 0 || state.changed.is_all() ? 0 : state.changed.listed().size();
  for (std::size_t at = 0; at < count; ++at) {
    for (std::size_t value = state.changed.listed()[at] % state.pixels; value < size;
         value += state.pixels) {
      state.changed.add(value);
    }
  }
}

void Changes::advance_hidden(State& state, SignView signs) {
  const Layer& layer = *state.layer;
  for_each_difference(signs, signs_, layer.first_neuron, layer.end_neuron(),
                      [&](std::size_t neuron) {
                        flip(signs_, neuron);
                        state.changed.add(network_.unit_of(neuron));
                      });
  const auto add_if_passed_on = [&](std::size_t unit, std::size_t value) {
    const auto [source, factor] = passed_on(network_, layer, unit, signs);
    if (source == value && factor != 0) {
      state.changed.add(unit);
    }
  };
  if (state.reached.is_all()) {
    state.changed.add_all();
  }
  for (const std::uint32_t value : state.reached.listed()) {
    for (const std::uint32_t unit :
         layer.is_extremum ? windows_with(layer, value) : std::span(&value, 1)) {
      add_if_passed_on(unit, value);
    }
  }
  state.reached.clear();
}

void Changes::pass_on(const ValueSet& changed, Reader reader) {
  State& state = nodes_[reader.node];
  if (changed.is_all() || state.is_dense) {
    state.reached.add_all();
    state.members.add_all();
  } else if (state.layer != nullptr) {
    for (const std::uint32_t value : changed.listed()) {
      state.reached.add(value);
      if (state.layer->is_extremum) {
        state.members.add(value);
      }
    }
  } else {
    const FanOut& out = fan_out(reader.node, reader.term);
    const auto places = static_cast<std::uint32_t>(out.starts.size() - 1);
    for (const std::uint32_t value : changed.listed()) {
      for (const std::uint32_t row : out.of(value < places ? value : value % places)) {
        state.reached.add(row);
      }
    }
  }
}

}  // namespace dualgraph
