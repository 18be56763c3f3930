// SMO's searches over a range of variables whose length is a multiple of 8.
#pragma once

#include "linalg/dispatch.hpp"

namespace rockelm {

struct Variables {
  const double *value, *lower, *upper, *gradient, *diagonal;
  Size first, end;
};

struct Found {
  Size index;
  double score;
};

// The least gradient among variables that can rise, negated, and the greatest among those that can fall.
// Their sum is how far the range is from optimal.
struct Steepest {
  Found rise;
  double fall;
};

ROCKELM_VECTOR_KERNEL(Steepest, find_steepest, (const Variables& variables))

// The variable whose fall, as variable i rises, gains most: (g_j - g_i)^2 / (K_ii + K_jj - 2 K_ij).
ROCKELM_VECTOR_KERNEL(Found, find_partner, (const Variables& variables, Size i, const double* kernel_row))

constexpr double kLeastCurvature = 1e-12;  // stands in for that of duplicate points

}  // namespace rockelm
