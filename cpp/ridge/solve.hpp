// Weighted ridge regression on hidden columns h, whose last entry is the intercept's one:
//   minimise  sum w |y - planes' h|^2 + ridge trace(coef' penalty coef)
// where coef is planes without its last row.
#pragma once

#include "linalg/cholesky.hpp"

namespace rockelm {

struct RidgeSolution {
  Cholesky factor;  // of A = gram + ridge penalty
  Matrix planes;    // A^-1 cross
};

// `gram` and `penalty` are read through their lower triangles.
RidgeSolution solve_ridge(Matrix gram, const MatrixView& cross, const MatrixView& penalty, double ridge,
                          const Runtime& runtime);

}  // namespace rockelm
