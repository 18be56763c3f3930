// What shapes a kernel layer's space: the correlation of the columns, and their relevance.
#pragma once

#include "linalg/runtime.hpp"

namespace rockelm {

// W with W (covariance / mean variance + floor I) W' = I, for weighted rows.
Matrix whitening(const MatrixView& rows, const VectorView& weights, double floor, const Runtime& runtime);

// The sum over planes and rows of the squared gradient along each column, up to a factor, of
// sum_c planes(c, k) exp(-gamma |z - c|^2). `hidden` holds the nodes' values at the rows z. If these are
// `mixing` times the columns, gradients are along those columns.
Vector squared_gradients(const MatrixView& rows, const MatrixView& centres, const MatrixView& hidden,
                         const MatrixView& planes, const MatrixView& mixing, const Runtime& runtime);

}  // namespace rockelm
