#pragma once

#include <optional>

#include "linalg/runtime.hpp"

namespace rockelm {

// A = L L' for a positive semi-definite A, given by its lower triangle. Where rounding leaves A
// indefinite, its diagonal is raised by the least power of 100 that repairs it.
class Cholesky {
 public:
  Cholesky() = default;
  Cholesky(const MatrixView& matrix, const Runtime& runtime);

  // Without any repair: nothing unless the matrix is positive definite.
  static std::optional<Cholesky> if_definite(const MatrixView& matrix, const Runtime& runtime);

  Vector solve(const VectorView& b) const { return solve_upper(solve_lower(b)); }
  Matrix solve_columns(const MatrixView& b) const;
  Vector solve_lower(Vector b) const;
  Vector solve_upper(Vector b) const;

  // columns = L^-1 columns
  void whiten(MatrixRef columns, const Runtime& runtime) const;

  MatrixView lower() const { return storage_.topRows(size()); }  // its upper triangle is unspecified
  Matrix inverse_factor() const;
  Matrix inverse(const Runtime& runtime) const;
  double least_pivot() const { return storage_.diagonal().cwiseAbs2().minCoeff(); }
  double log_determinant() const { return 2 * storage_.diagonal().array().log().sum(); }

 private:
  Index size() const { return storage_.cols(); }
  bool factorise(const Runtime& runtime);

  Matrix storage_;  // L, above rows of zeros that the vector kernels need
};

// The columns, ascending, that a Cholesky factorisation takes if it always pivots on the largest diagonal
// entry and stops at `tol`. They span the others to within that. Unlike LAPACK's, it can be interrupted.
Indices independent_columns(const MatrixView& matrix, double tol, const Runtime& runtime);

}  // namespace rockelm
