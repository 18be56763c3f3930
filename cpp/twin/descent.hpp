#pragma once

#include "twin/problem.hpp"

namespace rockelm {

enum class Direction {
  cccp,   // to the minimum of a quadratic upper bound on J: one reweighted Cholesky solve
  lbfgs,  // L-BFGS, preconditioned by the convex fit's matrix: no Gram matrix after the first
};

// Minimises J for every class, from the convex fit. J never rises.
// A plane has converged when the decrease that its next step predicts is at most tol * J.
std::vector<PlaneFit> descend(const TwinProblem& problem, Direction direction, const SolverOptions& options,
                              const Runtime& runtime);

}  // namespace rockelm
