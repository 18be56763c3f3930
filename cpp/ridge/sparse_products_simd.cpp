#include "ridge/sparse_products.hpp"

#include "linalg/lanes.hpp"

namespace rockelm::ROCKELM_ISA {

void add_normal_product(const SparseRows& rows, const double* weights, const double* in, double* out) {
  constexpr int kVectors = kFits / kLanes;
  const int* const columns = rows.columns;
  const double* const values = rows.values;
  for (Size i = 0; i < rows.count; ++i) {
    const Size first = rows.starts[i], end = rows.starts[i + 1];
    Lanes scores[kVectors] = {};
    for (Size k = first; k < end; ++k) {
      const Size place = Size(columns[k]) * kFits;
      __builtin_prefetch(out + place, 1);
      for (int v = 0; v < kVectors; ++v) scores[v] += values[k] * load(in + place + v * kLanes);
    }
    for (int v = 0; v < kVectors; ++v) scores[v] *= load(weights + i * kFits + v * kLanes);
    for (Size k = first; k < end; ++k) {
      double* const sums = out + Size(columns[k]) * kFits;
      const double value = values[k];
      for (int v = 0; v < kVectors; ++v)
        store(sums + v * kLanes, load(sums + v * kLanes) + value * scores[v]);
    }
  }
}

}  // namespace rockelm::ROCKELM_ISA
