// The Gram matrix of a block of columns, in either precision, added to a matrix of doubles.
//
// A packed block holds, for each vector's worth of entries, those of every column in turn. Both operands
// of the product then stream from it. Every `length` fills whole cache lines.
#pragma once

#include "linalg/vector_kernels.hpp"

namespace rockelm {

constexpr Size kGramDepth = 256;             // the most columns in a block: float sums this short lose little
constexpr Size kGramPitch = kGramDepth + 1;  // packed numbers for each entry: odd, to spread over cache sets
constexpr Size kGramBand = 48;               // rows of the Gram matrix in one job: whole tiles, at any width

// Packs roots[k] (columns(:, k) - centre) as column first + k of the block, for k < count.
template <class Scalar>
struct GramPacking {
  Columns<const Scalar> columns;
  const Scalar *centre, *roots;
  Scalar* packed;
  Size length, first, count;
};

// gram(i, j) += factor (P P')(i, j) for top <= i < end and j <= i, and for a few j beyond.
template <class Scalar>
struct GramBand {
  const Scalar* packed;
  Size depth;
  double factor;
  Columns<double> gram;
  Size top, end;
};

ROCKELM_VECTOR_KERNEL(void, pack_doubles, (const GramPacking<double>& job))
ROCKELM_VECTOR_KERNEL(void, pack_singles, (const GramPacking<float>& job))
ROCKELM_VECTOR_KERNEL(void, add_band_of_doubles, (const GramBand<double>& job))
ROCKELM_VECTOR_KERNEL(void, add_band_of_singles, (const GramBand<float>& job))

}  // namespace rockelm
