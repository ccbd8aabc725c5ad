#include "network/face_name.hpp"

#include <bit>

namespace dualgraph {
namespace {

/// Rewrites which rivals tie with one winner as which tie with another of the tied values.
void change_winner(const Choice& choice, std::size_t from, std::size_t to, std::span<Word> zero) {
  // The rivals between the two move by one place, and the old winner becomes a rival.
  const std::size_t first = choice.first_neuron;
  for (std::size_t place = to; place + 1 < from; ++place) {
    set_active(zero, first + place, is_active(zero, first + place + 1));
  }
  for (std::size_t place = to; place > from + 1; --place) {
    set_active(zero, first + place - 1, is_active(zero, first + place - 2));
  }
  set_active(zero, first + (to < from ? from - 1 : from), true);
}

}  // namespace

void name_face(const Network& network, std::span<Word> pattern, std::span<Word> zero) {
  for (std::size_t word = 0; word < pattern.size(); ++word) {
    // An active neuron that is zero has an earlier rival that ties, if it is in a window.
    while ((pattern[word] & zero[word]) != 0) {
      const std::size_t neuron = word * word_bits + std::countl_zero(pattern[word] & zero[word]);
      if (const std::optional<Choice> choice = many_way_choice(network, neuron)) {
        change_winner(*choice, choice->winner(pattern), neuron - choice->first_neuron, zero);
        choice->set_winner(pattern, neuron - choice->first_neuron);
      } else {
        flip(pattern, neuron);
      }
    }
  }
}

void zeros_in_region(const Network& network, SignView positive, SignView pattern,
                     std::span<Word> zero) {
  for (const Layer& layer : network.layers()) {
    std::size_t done = layer.is_many_way ? layer.first_neuron : layer.end_neuron();
    for_each_difference(positive, pattern, done, layer.end_neuron(), [&](std::size_t neuron) {
      if (neuron >= done) {
        const Choice choice = network.choice(layer, network.unit_of(neuron));
        change_winner(choice, choice.winner(positive), choice.winner(pattern), zero);
        done = choice.end_neuron();
      }
    });
  }
}

}  // namespace dualgraph
