#include "support/window_networks.hpp"

#include <algorithm>
#include <array>

#include "core/random.hpp"
#include "network/builder.hpp"
#include "support/random_networks.hpp"

namespace dualgraph::testing {
namespace {

class WindowMaker {
 public:
  WindowMaker(std::uint64_t seed, Shape input)
      : random_(seed, 1), is_generic_(seed % 3 == 0), builder_(std::move(input)) {}

  Network dense_stages() && {
    Tensor x = builder_.input();
    for (std::size_t stages = 1 + random_.below(2); stages > 0; --stages) {
      x = windows(rescaled(unit(dense(x, 3 + random_.below(3)))));
    }
    return std::move(builder_).finish(random_.below(2) == 0 ? x : relu(dense(x, 2)));
  }

  Network convolutions() && {
    is_generic_ = true;
    Tensor x = builder_.input();
    for (const std::size_t channels : {2, 2}) {
      const Window same{
          .kernel = {}, .stride = {}, .dilation = {}, .before = {1, 1}, .after = {1, 1}};
      x = relu(builder_.convolve(x, numbers({channels, x.shape[0], 3, 3}),
                                 numbers({channels}).values, same));
      const std::size_t kernel = std::min<std::size_t>(x.shape[1], random_.below(4) == 0 ? 3 : 2);
      x = builder_.max_pool(rescaled(x), {{kernel, kernel}, {2, 2}, {}, {}, {}});
    }
    return std::move(builder_).finish(dense(relu(dense(x, 3)), 2));
  }

 private:
  Array numbers(const Shape& shape) {
    Array array{shape, std::vector<double>(size_of(shape))};
    std::ranges::generate(array.values, [&] {
      return is_generic_ ? random_.between(-1, 1) : static_cast<double>(random_.below(5)) / 2 - 1;
    });
    return array;
  }

  Tensor relu(const Tensor& x) { return builder_.rectify(x, {{}, {0}}); }

  Tensor dense(const Tensor& x, std::size_t width) {
    const std::size_t inputs = size_of(x.shape);
    Array weights = numbers({width, inputs});
    Array bias = numbers({width});
    for (std::size_t row = 1; row < width; ++row) {
      const std::size_t kind = random_.below(8);
      const std::size_t other = random_.below(row);
      for (std::size_t input = 0; kind < 2 && input < inputs; ++input) {
        weights.values[row * inputs + input] =
            kind == 0 ? 0 : weights.values[other * inputs + input];
      }
      bias.values[row] = kind < 3 ? bias.values[other] : bias.values[row];
    }
    const Tensor sums = builder_.dense(reshaped(x, {inputs}), weights);
    return random_.below(6) == 0 ? sums : builder_.add(sums, bias);
  }

  Tensor unit(const Tensor& x) {
    switch (random_.below(8)) {
      case 0:
      case 1:
        return x;
      case 2:
        return builder_.clip(x, random_.below(2) == 0 ? 0 : -0.5, 0.5);
      case 3:
        return builder_.rectify(x, {{}, {random_.below(2) == 0 ? -1 : 0.25}});
      default:
        return relu(x);
    }
  }

  /// As a batch normalisation does.
  Tensor rescaled(const Tensor& x) {
    return random_.below(4) == 0
               ? builder_.add(builder_.multiply(x, {{}, {random_.below(2) == 0 ? -0.7 : 0.3}}),
                              Array{{}, {0.1}})
               : x;
  }

  Tensor windows(const Tensor& x) {
    const auto kind = random_.below(3) == 0 ? Extremum::Kind::min : Extremum::Kind::max;
    switch (random_.below(5)) {
      case 0:
        return builder_.extremum_over(x, Shape{0}, kind);
      case 1:
        return builder_.extremum(std::array<Operand, 3>{x, numbers({1}), dense(x, 1)}, kind);
      default:
        const Shape padding{random_.below(2)};
        return builder_.max_pool(
            reshaped(x, {1, x.shape[0]}),
            {{2 + random_.below(2)}, {1 + random_.below(2)}, {}, padding, padding});
    }
  }

  Random random_;
  bool is_generic_;
  NetworkBuilder builder_;
};

}  // namespace

Problem windowed_problem(std::uint64_t seed) {
  Domain domain = degenerate_case(seed).domain;
  for (std::uint64_t other = seed; domain.inputs() > 3; other += 1000) {
    domain = degenerate_case(other).domain;
  }
  return {WindowMaker(seed, {domain.inputs()}).dense_stages(), domain};
}

Network image_network(std::uint64_t seed, std::size_t side) {
  return WindowMaker(seed, {1, side, side}).convolutions();
}

std::vector<double> plain_image(std::uint64_t seed, std::size_t side) {
  Random random(seed, 2);
  std::vector<double> image(side * side);
  for (std::size_t pixel = 0; pixel < image.size(); ++pixel) {
    image[pixel] = pixel % side > side / 2 ? random.between(0, 1) : 0;
  }
  return image;
}

Problem image_slice(std::uint64_t seed) {
  constexpr std::size_t side = 10;
  const std::vector images{plain_image(3 * seed, side), plain_image(3 * seed + 1, side),
                           plain_image(3 * seed + 2, side)};
  return {sliced(image_network(seed, side), images), Domain::cube(2, 0.2, 0.35)};
}

Problem image_surroundings(std::uint64_t seed) {
  constexpr std::size_t side = 8;
  Random random(seed, 3);
  std::vector images(3, plain_image(seed, side));
  for (std::size_t pixel = 0; pixel < side * side; ++pixel) {
    images[1][pixel] += random.between(-1, 1);
    images[2][pixel] += random.between(-1, 1);
  }
  return {sliced(image_network(seed, side), images), Domain::cube(2, -0.01, 0.01)};
}

}  // namespace dualgraph::testing
