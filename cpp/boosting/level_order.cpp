#include "boosting/level_order.hpp"

namespace rockelm {
namespace {

constexpr float kEmptyShare = 1e-5f;  // of the Hessian. Subtraction leaves an empty bin less than this.
constexpr float kTinyWeight = 1e-20f;

// An integer in the order of the effect, whose last byte is the bin.
std::int32_t key_of(float effect, Byte bin) {
  std::int32_t bits;
  std::memcpy(&bits, &effect, sizeof bits);
  return ((bits < 0 ? bits ^ 0x7fffffff : bits) & ~0xff) | bin;
}

}  // namespace

LeafSums LevelOrder::sort(const LeafSums& by_bin, float l2) {
  const Index columns = by_bin.leaves * by_bin.width;
  const auto running = Eigen::MatrixXf::Map(by_bin.sums, by_bin.stride, columns);
  cells_ = running.middleRows(1, by_bin.bins) - running.topRows(by_bin.bins);
  const Eigen::ArrayXf effect = effects(by_bin, l2);

  std::int32_t keys[kMostBins], *end = keys;
  const float least = kEmptyShare * weights_.sum();
  for (Index bin = 0; bin < by_bin.bins; ++bin) {
    *end = key_of(effect[bin], Byte(bin));
    end += weights_[bin] > least;
  }
  // Counting the smaller keys has no branches, which beats a sort of so few.
  order_.resize(end - keys);
  for (const std::int32_t* key = keys; key != end; ++key) {
    std::int32_t rank = 0;
    for (const std::int32_t* other = keys; other != end; ++other) rank += *other < *key;
    order_[rank] = Byte(*key);
  }

  const Index count = Index(order_.size()), stride = count + 1;
  sorted_.resize(stride * columns + kGainLanes);
  auto sorted = Eigen::MatrixXf::Map(sorted_.data(), stride, columns);
  sorted.row(0).setZero();
  for (Index c = 0; c < columns; c += 2) {  // their number is even
    Eigen::Array2f total(0, 0);
    for (Index k = 0; k < count; ++k) {
      total += Eigen::Array2f(cells_(order_[k], c), cells_(order_[k], c + 1));
      sorted(k + 1, c) = total[0], sorted(k + 1, c + 1) = total[1];
    }
  }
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
  for (Index bin = 0; bin < kMostBins; bin += 8) {
    const std::uint64_t draws = random.next();
    for (Index k = 0; k < 8; ++k) holds[bin + k] = float(Byte(draws >> 8 * k)) + 0.5f < 256 * chance;
  }
  for (Index k = 0; k < Index(order_.size()); ++k) holds[order_[k]] = k <= last;
  LevelSet set{};
  for (Index bin = 0; bin < kMostBins; ++bin) set[bin / 8] |= Byte(holds[bin] << bin % 8);
  return set;
}

}  // namespace rockelm
