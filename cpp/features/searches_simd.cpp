#include "features/searches.hpp"

#include "linalg/lanes.hpp"

namespace rockelm::ROCKELM_ISA {
namespace {

constexpr Size kVectors = kAbreast / kLanes;

// Adds the number of every `step`th cut below each value, times that step. Comparisons cost less than
// gathers.
inline void count_below(const double* cuts, Size n_cuts, Size step, const double* values, Size* below) {
  Lanes counts[kVectors] = {};
  for (Size c = step - 1; c < n_cuts; c += step) {
    for (Size v = 0; v < kVectors; ++v)
      counts[v] = load(values + v * kLanes) > cuts[c] ? counts[v] + double(step) : counts[v];
  }
  for (Size k = 0; k < kAbreast; ++k) below[k] = Size(counts[k / kLanes][k % kLanes]);
}

}  // namespace

// Vectors count among a few evenly spaced cuts, and a binary search does the rest.
void bin_values(const double* cuts, Size n_cuts, const double* values, Size count, unsigned char* bins) {
  constexpr Size kCounted = 4 * kLanes;
  Size step = 1;
  while (n_cuts > step * kCounted) step *= 2;
  double padded[256];
  for (Size c = 0; step > 1 && c < 256; ++c) padded[c] = c < n_cuts ? cuts[c] : __builtin_inf();

  for (Size first = 0; first < count; first += kAbreast) {
    const double* x = values + first;
    Size below[kAbreast];
    count_below(cuts, n_cuts, step, x, below);
    for (Size half = step / 2; half > 0; half /= 2) {
      for (Size k = 0; k < kAbreast; ++k) below[k] += half * (padded[below[k] + half - 1] < x[k]);
    }
    const Size length = count - first < kAbreast ? count - first : kAbreast;
    for (Size k = 0; k < length; ++k)
      bins[first + k] = static_cast<unsigned char>((1 + below[k]) * (x[k] == x[k]));
  }
}

}  // namespace rockelm::ROCKELM_ISA
