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

void Panels::for_each_pair(const Runtime& runtime, const std::function<void(Index, Index)>& visit) const {
  for (Index round = 0; round < count_; ++round) {  // pairs with i + j = round, modulo the count
    runtime.parallel_for(count_, [&](Index i) {
      if (const Index j = (round + count_ - i) % count_; i <= j) visit(i, j);
    });
  }
}

}  // namespace rockelm
