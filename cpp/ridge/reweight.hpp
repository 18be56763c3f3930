// Regression with a robust loss l. With residuals u = (y - h' plane) / width, it minimises
//   J = 1/2 sum weight width^2 l(u) + 1/2 coef' penalty coef
// Where l is concave in u^2, J lies below a ridge objective whose weights carry the factors l'(u) / 2u.
// Each step (CCCP) goes to the minimum of that bound.
#pragma once

#include "linalg/solver.hpp"
#include "rows/hidden_rows.hpp"
#include "rows/loss.hpp"

namespace rockelm {

struct RobustProblem {
  const HiddenRows& rows;
  VectorView targets, weights, widths;
  const Loss& loss;
  MatrixView penalty;
};

struct ReweightedFit : SolverStatus {
  Vector plane;
  Vector factors;               // l'(u) / 2u for each row, and 1 where u = 0
  std::vector<double> history;  // J at the start and after each step
};

// It has converged when the decrease that the next step predicts is at most tol * J.
ReweightedFit reweight(const RobustProblem& problem, const VectorView& start, const SolverOptions& options,
                       const Runtime& runtime);

}  // namespace rockelm
