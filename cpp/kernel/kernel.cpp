#include "kernel/kernel.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {

void Kernel::evaluate(const MatrixView& panel, const MatrixView& points, MatrixRef out) const {
  tile_pairs(linear() ? Pairing::product : Pairing::squared_difference, panel, points, out);
  if (linear()) return;
  for (Index j = 0; j < out.cols(); ++j) {
    activate(Activation::exponential, -gamma, nullptr, out.col(j).data(), out.rows());
  }
}

Panels::Panels(const MatrixView& points)
    : count_(ceil_div(points.cols(), kHeight)),
      depth_(points.rows()),
      values_(Matrix::Zero(kHeight, count_ * depth_)) {
  for (Index i = 0; i < points.cols(); ++i) {
    values_.row(i % kHeight).segment(i / kHeight * depth_, depth_) = points.col(i);
  }
}

}  // namespace rockelm
