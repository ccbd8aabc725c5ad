// An estimate of a decision boundary's size, from a sample of the parts.
#pragma once

#include "region/boundary/classifier.hpp"
#include "search/population.hpp"

namespace dualgraph {

struct BoundarySize {
  double pieces = 0;
  double pairs = 0;          ///< that adjoin
  double sample_weight = 0;  ///< how many pieces each sampled one stands for
  // What the job costs on a network, without `geometry` or `betti`.
  double file_bytes = 0;
  double memory = 0;
};

BoundarySize guess_boundary(const Classifier& classifier, const PopulationOptions& options);

}  // namespace dualgraph
