// The vector loop of binning.
#pragma once

#include "linalg/dispatch.hpp"

namespace rockelm {

constexpr Size kAbreast = 32;  // searches that advance together, to hide the latency of each step

// bins[i] is 0 for a missing value, and else 1 plus the number of the ascending `cuts` below it.
// The values are padded to a multiple of kAbreast, and there are at most 254 cuts.
ROCKELM_VECTOR_KERNEL(void, bin_values,
                      (const double* cuts, Size n_cuts, const double* values, Size count,
                       unsigned char* bins))

}  // namespace rockelm
