#include "boosting/level_order.hpp"

namespace rockelm {
namespace {

constexpr float kEmptyShare = 1e-5f;  // of the Hessian. Subtraction leaves an empty bin less than this.
constexpr float kTinyWeight = 1e-20f;

}  // namespace

LeafSums LevelOrder::sort(const LeafSums& by_bin, float l2) {
  const Index columns = by_bin.leaves * by_bin.width;
  const auto running = Eigen::MatrixXf::Map(by_bin.sums, by_bin.stride, columns);
  cells_ = running.middleRows(1, by_bin.bins) - running.topRows(by_bin.bins);
  const Eigen::ArrayXf effect = effects(by_bin, l2);

  order_.clear();
  const float least = kEmptyShare * weights_.sum();
  for (Index bin = 0; bin < by_bin.bins; ++bin) {
    if (weights_[bin] > least) order_.push_back(Byte(bin));
  }
  std::sort(order_.begin(), order_.end(),
            [&](Byte a, Byte b) { return std::pair(effect[a], a) < std::pair(effect[b], b); });

  const Index count = Index(order_.size()), stride = count + 1;
  sorted_.resize(stride * columns + kGainLanes);
  auto sorted = Eigen::MatrixXf::Map(sorted_.data(), stride, columns);
  sorted.row(0).setZero();
  for (Index k = 0; k < count; ++k) sorted.row(k + 1) = sorted.row(k) + cells_.row(order_[k]);
  return {sorted_.data(), by_bin.leaves, by_bin.width, count, stride};
}

// One step of alternating least squares, from the leaf in which the levels differ most.
Eigen::ArrayXf LevelOrder::effects(const LeafSums& by_bin, float l2) {
  const Index outputs = by_bin.width - 1;
  residuals_.resize(by_bin.bins, by_bin.leaves * outputs);
  hessians_.resizeLike(residuals_);
  weights_.setZero(by_bin.bins);
  for (Index leaf = 0, c = 0; leaf < by_bin.leaves; ++leaf) {
    const auto hessian = cells_.col(leaf * by_bin.width + outputs).cwiseMax(0.f);
    const float total = hessian.sum() + kTinyWeight;
    weights_ += hessian.array();
    for (Index k = 0; k < outputs; ++k, ++c) {
      const auto gradient = cells_.col(leaf * by_bin.width + k);
      hessians_.col(c) = hessian;
      residuals_.col(c) = gradient - hessian * (gradient.sum() / (total + l2));
    }
  }

  Index first;
  (residuals_.array().square() / (hessians_.array() + l2)).colwise().sum().maxCoeff(&first);
  const Eigen::VectorXf u = residuals_.col(first).array() / (hessians_.col(first).array() + l2);
  const Eigen::VectorXf squares = u.cwiseAbs2();
  Eigen::VectorXf v = (residuals_.transpose() * u).array() /
                      ((hessians_.transpose() * squares).array() + l2 * squares.mean() + kTinyWeight);
  v /= v.cwiseAbs().maxCoeff() + kTinyWeight;
  return (residuals_ * v).array() / ((hessians_ * v.cwiseAbs2()).array() + l2);
}

LevelSet LevelOrder::set_through(Index last, Random& random) const {
  float inside = 0;
  for (Index k = 0; k <= last; ++k) inside += weights_[order_[k]];
  const float chance = inside / weights_.sum();

  bool holds[kMostBins];
  for (bool& each : holds) each = uniform(random) < chance;
  for (Index k = 0; k < Index(order_.size()); ++k) holds[order_[k]] = k <= last;
  LevelSet set{};
  for (Index bin = 0; bin < kMostBins; ++bin) set[bin / 8] |= Byte(holds[bin] << bin % 8);
  return set;
}

}  // namespace rockelm
