// The product that conjugate gradients repeat, for several fits at once.
#pragma once

#include "linalg/dispatch.hpp"

namespace rockelm {

// Fits that advance together. Their coefficients for one column of the table fill a cache line.
constexpr int kFits = 8;

struct SparseRows {
  const Size* starts;
  const int* columns;
  const double* values;
  Size count;
};

// out += X' (weights * X in). `in` and `out` hold kFits numbers a column, and `weights` kFits a row.
ROCKELM_VECTOR_KERNEL(void, add_normal_product,
                      (const SparseRows& rows, const double* weights, const double* in, double* out))

}  // namespace rockelm
