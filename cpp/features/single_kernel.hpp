#pragma once

#include <optional>

#include "linalg/singles.hpp"

namespace rockelm {

// exp(-gamma |z - c|) in single precision, in the squared L2 or the L1 norm. Points are first moved to the
// centres' mean and stretched until gamma is 1, in double precision. A squared distance is then the one
// product (-2 c, |c|^2, 1) . (z, 1, |z|^2).
class SingleKernel {
 public:
  // `centres` has one row per node. Nothing if they lie so many widths apart that floats would blur them.
  static std::optional<SingleKernel> if_accurate(Pairing norm, const MatrixView& centres, double gamma);

  // Fills the first rows of `hidden`, up to a multiple of 16.
  void evaluate(const MatrixView& points, SingleRef hidden) const;

 private:
  bool squared_;
  double stretch_;
  Vector origin_;
  Index length_;
  SingleMatrix centres_;
};

}  // namespace rockelm
