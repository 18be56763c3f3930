// What the trees are grown to predict, and the loss on it.
#pragma once

#include "linalg/types.hpp"

namespace rockelm {

// One row per data row and one column per output, like the bins.
using Scores = Eigen::ArrayXXf;
using FloatsView = Eigen::Ref<const Eigen::ArrayXf>;

// With no classes the loss is (value - f)^2 / 2. Otherwise values are class numbers and it is the log
// loss: of sigmoid(f) for two classes, and of softmax(f) for more.
struct Targets {
  FloatsView values, weights;
  Index classes;

  Index outputs() const { return classes > 2 ? classes : 1; }

  // The constant scores of least loss.
  Eigen::ArrayXf best_constant() const;

  // The weighted sum.
  double loss(const Scores& scores) const;
};

}  // namespace rockelm
