// The boosted trees' vector loops.
#pragma once

#include "linalg/dispatch.hpp"

namespace rockelm {

// The bins on the inner side of the candidate split at bin b.
enum class Interval {
  up_to,             // 0..b
  up_to_but_missing  // 1..b
};

constexpr Size kGainLanes = 16;  // split_gains reads and writes whole vectors, of at most this many floats

// sums[(leaf * width + w) * stride + b] is the total of bins below b, for b <= bins. Its last w is the
// Hessian h, and the others are the gradient g.
struct LeafSums {
  const float* sums;
  Size leaves, width, bins, stride;
};

// gains[b] = the sum over leaves and both sides of |g|^2 / (h + l2)
// With a sign, which needs a width of 2, the sides are pooled where their values would move against it.
ROCKELM_VECTOR_KERNEL(void, split_gains,
                      (const LeafSums& job, Interval interval, float l2, float sign, float* gains))

// A tile of rows. Scores, gradients and Hessians have a column for each output, `stride` apart.
struct LossTile {
  Size count, outputs;
  const float *targets, *weights;
  const bool* validates;  // these rows get no weight
  const float* scores;
  Size score_stride;
  float *gradients, *hessians;
  Size stride;
  float *total_gradient, *total_hessian;  // over several outputs only; of the gradients, their sizes
};

constexpr Size kTileRows = 1024;  // the most in a LossTile

// The derivatives of the losses in objectives.hpp.
ROCKELM_VECTOR_KERNEL(void, squared_error_terms, (const LossTile& tile))
ROCKELM_VECTOR_KERNEL(void, tweedie_terms, (const LossTile& tile, float power))
ROCKELM_VECTOR_KERNEL(void, binomial_terms, (const LossTile& tile, float floor))
ROCKELM_VECTOR_KERNEL(void, multinomial_terms, (const LossTile& tile, float floor))

// leaves[i] |= bit, where bins[i] lies in [low, low + span], or in a set of 256 bits.
ROCKELM_VECTOR_KERNEL(void, mark_interval,
                      (const unsigned char* bins, Size count, unsigned char low, unsigned char span,
                       unsigned char bit, unsigned char* leaves))
ROCKELM_VECTOR_KERNEL(void, mark_set,
                      (const unsigned char* bins, Size count, const unsigned char* set, unsigned char bit,
                       unsigned char* leaves))

// sums[i] += values[leaf_of[i]]
ROCKELM_VECTOR_KERNEL(void, add_leaf_values,
                      (const float* values, Size leaves, const unsigned char* leaf_of, Size count,
                       float* sums))

}  // namespace rockelm
