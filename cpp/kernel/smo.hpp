// Minimises a'Ka / 2 + q'a over lower <= a <= upper, keeping the sum of a over each group as it starts.
#pragma once

#include "kernel/kernel.hpp"
#include "linalg/solver.hpp"

namespace rockelm {

constexpr int kGroups = 2;

struct KernelQp {
  Kernel kernel;
  MatrixView points;
  Vector q, lower, upper;
  Indices groups;  // 0 or 1
};

struct SmoResult : SolverStatus {
  Vector a;
  double quadratic = 0;  // a'Ka
  // Each group's multiplier: the mean gradient of its free variables. With none free, it is the middle
  // of the interval that optimality allows, or that interval's finite end.
  Eigen::Vector2d thresholds;
};

// `start` is feasible. An iteration moves one pair. The residual is the most by which, within a group,
// the gradient of a variable that can fall exceeds that of one that can rise.
SmoResult solve_smo(const KernelQp& qp, const Vector& start, const SolverOptions& options,
                    const Runtime& runtime);

}  // namespace rockelm
