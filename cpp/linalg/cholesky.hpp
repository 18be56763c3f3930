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
  static std::optional<Cholesky> if_definite(Matrix matrix, const Runtime& runtime);

  Vector solve(const VectorView& b) const { return solve_upper(solve_lower(b)); }
  Matrix solve_columns(Matrix b) const;
  Vector solve_lower(Vector b) const;
  Vector solve_upper(Vector b) const;

  // columns = L^-1 columns
  void whiten(MatrixRef columns, const Runtime& runtime) const;

  const Matrix& lower() const { return lower_; }  // its upper triangle is unspecified
  Matrix inverse_factor() const;
  Matrix inverse(const Runtime& runtime) const;
  double least_pivot() const { return lower_.diagonal().cwiseAbs2().minCoeff(); }
  double log_determinant() const { return 2 * lower_.diagonal().array().log().sum(); }

 private:
  Matrix lower_;
};

}  // namespace rockelm
