// Single-threaded kernels for data that is in cache. Every `length` is a multiple of 8.
#pragma once

#include "linalg/dispatch.hpp"

namespace rockelm {

enum class Pairing { product, squared_difference, absolute_difference };
enum class Activation { identity, exponential, sigmoid, tanh, relu };

template <class Scalar>
struct Columns {
  Scalar* data;
  Size stride;
};

// out(i, j) = sum over k < depth of pairing(a(i, k), b[k * b_step + j * b_stride]), for i < length, j <
// count.
struct Pairwise {
  Pairing pairing;
  Columns<const double> a, b;
  Columns<double> out;
  Size length, count, depth;
  Size b_step = 1;
  bool accumulate = false;
};

ROCKELM_VECTOR_KERNEL(void, pairwise, (const Pairwise& job))

// out(i, j) = a(:, i) . b(:, j)
struct InnerProducts {
  Columns<const double> a, b;
  Columns<double> out;
  Size length, a_count, b_count;
};

ROCKELM_VECTOR_KERNEL(void, inner_products, (const InnerProducts& job))

// values = activation(factor * values + bias). A null bias is zero.
ROCKELM_VECTOR_KERNEL(void, activate,
                      (Activation activation, double factor, const double* bias, double* values, Size length))

ROCKELM_VECTOR_KERNEL(double, dot, (const double* a, const double* b, Size length))

// y += factor * x
ROCKELM_VECTOR_KERNEL(void, axpy, (double factor, const double* x, double* y, Size length))

}  // namespace rockelm
