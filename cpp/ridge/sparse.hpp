// Ridge regression on the columns of a wide sparse table, once for each fold and output:
//   minimise  sum over the rows outside the fold of w (y - x' coef)^2 + ridge |coef|^2
// There is no intercept, so the caller centres the targets.
#pragma once

#include "features/table.hpp"
#include "linalg/runtime.hpp"
#include "linalg/solver.hpp"

namespace rockelm {

struct SparseProblem {
  Table table;
  MatrixView targets;
  VectorView weights;
  IndicesView folds;  // one a row, from 0
  double ridge;
};

// One row for each column of the table. Output k without fold f is column f * outputs + k.
using FoldCoefficients = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// The status is the worst of all fits'.
struct SparseRidgeFit : SolverStatus {
  FoldCoefficients coef;
  Matrix held_out;  // each row's scores from the fit that lacks its fold
};

// Conjugate gradients on the normal equations, preconditioned by their diagonal, from `start` or, if that
// is empty, from zero. The residual is relative to the right-hand side, in the preconditioner's norm.
SparseRidgeFit sparse_ridge(const SparseProblem& problem, const Eigen::Ref<const FoldCoefficients>& start,
                            const SolverOptions& options, const Runtime& runtime);

}  // namespace rockelm
