// In which directions a fitted kernel layer changes.
#pragma once

#include "linalg/runtime.hpp"

namespace rockelm {

// Column i is the gradient, at row z_i, of f_i(z) = sum_c coefficients(c, i) exp(-gamma |z - c|^2)
// over the centres c.
Matrix rbf_gradients(const MatrixView& rows, const MatrixView& centres, double gamma,
                     const MatrixView& coefficients, const Runtime& runtime);

// V diag(lambda^power) V' for a symmetric matrix V diag(lambda) V'. A negative lambda counts as 0.
Matrix symmetric_power(const MatrixView& matrix, double power);

}  // namespace rockelm
