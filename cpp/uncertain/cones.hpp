// The uncertain ELM's plane. With y = +1 for one side and -1 for the other, it minimises |beta|^2 / 2
// subject to
//   y (beta . mean_y + b) >= 1 + kappa_y sqrt(beta' covariance_y beta),   kappa = sqrt(eta / (1 - eta)).
// Any distribution with those moments then falls on its own side with probability eta or more.
#pragma once

#include "linalg/runtime.hpp"
#include "linalg/solver.hpp"

namespace rockelm {

struct ConeFit : SolverStatus {
  Vector plane;                 // beta, then b
  Eigen::Vector2d probability;  // the eta attained by the class, then by the rest
  double separation = 1;        // beta . (mean_+ - mean_-)
};

// One plane for each class against the rest; for two classes, only the second's. `class_grams` are the
// lower triangles of sum s h h', where h ends in a one. The norm is beta' penalty beta, and in its
// coordinates each covariance gains `shrinkage` times the nodes' mean variance on its diagonal.
std::vector<ConeFit> fit_cones(const std::vector<Matrix>& class_grams, const MatrixView& penalty,
                               const VectorView& probabilities, double shrinkage,
                               const SolverOptions& options, const Runtime& runtime);

}  // namespace rockelm
