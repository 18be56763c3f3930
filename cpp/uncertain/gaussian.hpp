// One Gaussian over rows with missing values. Rows are columns here, standardised, with NaN for a missing
// value.
#pragma once

#include "linalg/runtime.hpp"
#include "linalg/solver.hpp"

namespace rockelm {

struct GaussianFit : SolverStatus {
  Vector mean;
  Matrix covariance, precision;
  std::vector<double> history;  // the penalised log-likelihood per unit weight, before each M-step
};

// Maximises by EM, up to a constant,
//   sum s log N(observed cells) - prior_weight/2 (log det covariance + trace precision)
// which shrinks the covariance as prior_weight rows of unit, uncorrelated columns would. It stops when a
// step gains at most tol per unit weight and column.
GaussianFit fit_gaussian(const MatrixView& rows, const VectorView& weights, double prior_weight,
                         const SolverOptions& options, const Runtime& runtime);

// The rows, with each missing value replaced by its mean given the row's other cells.
Matrix fill_missing(const MatrixView& rows, const VectorView& mean, const MatrixView& precision,
                    const Runtime& runtime);

}  // namespace rockelm
