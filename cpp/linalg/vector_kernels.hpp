// Single-threaded kernels for data that is in cache. Every `length` is a multiple of 8, or of 16 where all
// the numbers are floats.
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
template <class Scalar>
struct PairwiseOf {
  Pairing pairing;
  Columns<const Scalar> a, b;
  Columns<Scalar> out;
  Size length, count, depth;
  Size b_step = 1;
  bool accumulate = false;
};

using Pairwise = PairwiseOf<double>;

ROCKELM_VECTOR_KERNEL(void, pairwise, (const Pairwise& job))
ROCKELM_VECTOR_KERNEL(void, pairwise_single, (const PairwiseOf<float>& job))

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

// values = exp(-values)
ROCKELM_VECTOR_KERNEL(void, decay, (float* values, Size length))

// out = factor * in, and back. These two take any length.
ROCKELM_VECTOR_KERNEL(void, widen, (double factor, const float* in, double* out, Size length))
ROCKELM_VECTOR_KERNEL(void, narrow, (const double* in, float* out, Size length))

ROCKELM_VECTOR_KERNEL(double, dot, (const double* a, const double* b, Size length))

// y += factor * x
ROCKELM_VECTOR_KERNEL(void, axpy, (double factor, const double* x, double* y, Size length))

}  // namespace rockelm
