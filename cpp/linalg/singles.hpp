// Matrices in single precision. Floats take half the memory and half the time; sums stay in double.
#pragma once

#include "linalg/types.hpp"
#include "linalg/vector_kernels.hpp"

namespace rockelm {

using SingleMatrix = Eigen::MatrixXf;
using SingleView = Eigen::Ref<const SingleMatrix>;
using SingleRef = Eigen::Ref<SingleMatrix>;

// As large_matrix.
SingleMatrix large_single_matrix(Index rows, Index columns);

// out = factor * the top left corner of in
inline void widen_columns(const SingleView& in, MatrixRef out, double factor = 1) {
  for (Index j = 0; j < out.cols(); ++j) widen(factor, in.col(j).data(), out.col(j).data(), out.rows());
}

// The top left corner of out = in
inline void narrow_columns(const MatrixView& in, SingleRef out) {
  for (Index j = 0; j < in.cols(); ++j) narrow(in.col(j).data(), out.col(j).data(), in.rows());
}

// out(i, j) = sum_k pairing(a(i, k), b(k, j)). `a` has a multiple of 16 rows.
inline void single_pairs(Pairing pairing, const SingleView& a, const SingleView& b, SingleRef out) {
  pairwise_single(PairwiseOf<float>{pairing,
                                    {a.data(), a.outerStride()},
                                    {b.data(), b.outerStride()},
                                    {out.data(), out.outerStride()},
                                    a.rows(),
                                    b.cols(),
                                    a.cols()});
}

}  // namespace rockelm
