#include "features/single_kernel.hpp"

namespace rockelm {
namespace {

// An exponent errs by about 2e-7 times the distance of its centre from the origin.
constexpr double kFarthestCentre = 32;

// Every node is 0 long before this, and sums of its squares fit in a float.
constexpr double kFarthestPoint = 1e10;

}  // namespace

std::optional<SingleKernel> SingleKernel::if_accurate(Pairing norm, const MatrixView& centres, double gamma) {
  const Index nodes = centres.rows(), columns = centres.cols();
  if (centres.size() == 0 || !(gamma > 0)) return std::nullopt;
  SingleKernel kernel;
  kernel.squared_ = norm == Pairing::squared_difference;
  kernel.stretch_ = kernel.squared_ ? std::sqrt(gamma) : gamma;
  kernel.origin_ = centres.colwise().mean();
  const Matrix moved = kernel.stretch_ * (centres.rowwise() - kernel.origin_.transpose());
  const Vector distances =
      kernel.squared_ ? Vector(moved.rowwise().squaredNorm()) : Vector(moved.cwiseAbs().rowwise().sum());
  if (!(distances.array() <= kFarthestCentre).all()) return std::nullopt;

  kernel.length_ = 16 * ceil_div(nodes, 16);
  kernel.centres_.setZero(2 * padded(kernel.length_ / 2), kernel.squared_ ? columns + 2 : columns);
  kernel.centres_.topLeftCorner(nodes, columns) = ((kernel.squared_ ? -2 : 1) * moved).cast<float>();
  if (kernel.squared_) {
    kernel.centres_.col(columns).head(nodes) = distances.cast<float>();
    kernel.centres_.col(columns + 1).setOnes();
  }
  return kernel;
}

void SingleKernel::evaluate(const MatrixView& points, SingleRef hidden) const {
  const Index columns = origin_.size();
  SingleMatrix operands(centres_.cols(), points.cols());
  Vector moved(columns);
  for (Index i = 0; i < points.cols(); ++i) {
    moved = (stretch_ * (points.col(i) - origin_)).cwiseMax(-kFarthestPoint).cwiseMin(kFarthestPoint);
    narrow(moved.data(), &operands(0, i), columns);
    if (squared_) operands.col(i).tail<2>() << 1, float(moved.squaredNorm());
  }
  single_pairs(squared_ ? Pairing::product : Pairing::absolute_difference, centres_.topRows(length_),
               operands, hidden);
  for (Index i = 0; i < points.cols(); ++i) decay(hidden.col(i).data(), length_);
}

}  // namespace rockelm
