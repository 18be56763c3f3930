#pragma once

#include "kernel/kernel.hpp"

namespace rockelm {

// Products with the kernel matrix of some points, which is never held whole. The rows that the caller
// expects to need again are cached, within `cache_bytes`.
class KernelRows {
 public:
  KernelRows(Kernel kernel, const MatrixView& points, double cache_bytes, const Runtime& runtime);

  // K(:, chosen) factors. `wanted(i)` says whether the row of point i is worth its place in the cache.
  Vector multiply(const Indices& chosen, const Vector& factors, const std::function<bool(Index)>& wanted);

  // K(chosen, chosen), with padded rows.
  Matrix block(const Indices& chosen) const;

  // K factors. Where most factors count, each pair of points is evaluated once, not twice.
  Vector multiply_all(const Vector& factors);

 private:
  void evict(const std::function<bool(Index)>& wanted);

  Kernel kernel_;
  MatrixView points_;
  Panels panels_;
  const Runtime& runtime_;
  std::vector<Vector> cache_;  // empty where a row is not held
  Index room_;                 // in rows
};

}  // namespace rockelm
