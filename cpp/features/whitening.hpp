// The map that takes the correlation out of a kernel layer's columns.
#pragma once

#include "linalg/runtime.hpp"

namespace rockelm {

// W with W (covariance / mean variance + floor I) W' = I, for weighted rows.
Matrix whitening(const MatrixView& rows, const VectorView& weights, double floor, const Runtime& runtime);

}  // namespace rockelm
