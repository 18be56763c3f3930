#include "boosting/objectives.hpp"

namespace rockelm {
namespace {

constexpr double kPriorWeight = 0.5;   // of each class, so that an absent one starts finite
constexpr float kLeastExponent = -60;  // above the subnormal numbers
constexpr float kLeastMean = 1e-20f;   // has a finite log

double weighted_sum(const FloatsView& values, const FloatsView& weights) {
  return (weights * values).cast<double>().sum();
}

double floored_log_loss(const FloatsView& own, const FloatsView& weights, Index classes, float floor) {
  return -weighted_sum((floor + (1 - float(classes) * floor) * own).log(), weights);
}

}  // namespace

Eigen::ArrayXf SquaredError::start(const FloatsView& targets, const FloatsView& weights) const {
  const double total = std::max(weights.cast<double>().sum(), 1e-30);
  return Eigen::ArrayXf::Constant(1, float(weighted_sum(targets, weights) / total));
}

double SquaredError::loss(const FloatsView& targets, const FloatsView& weights, const Scores& scores) const {
  return weighted_sum((targets - scores.col(0)).square(), weights) / 2;
}

Eigen::ArrayXf TweedieLoss::start(const FloatsView& targets, const FloatsView& weights) const {
  return SquaredError().start(targets, weights).max(kLeastMean).log();
}

double TweedieLoss::loss(const FloatsView& targets, const FloatsView& weights, const Scores& scores) const {
  const Eigen::ArrayXd f = scores.col(0).max(kLeastExponent).min(-kLeastExponent).cast<double>(),
                       y = targets.cast<double>(), log_y = y.max(double(kLeastMean)).log();
  const double a = 2 - power, b = power - 1;
  Eigen::ArrayXd losses;
  if (b == 0) {
    losses = f.exp() - y + y * (log_y - f);
  } else if (a == 0) {
    losses = f - log_y + y * (-f).exp() - 1;
  } else {
    losses = (a * f).exp() / a + y * (-b * f).exp() / b - y.pow(a) / (a * b);
  }
  return (weights.cast<double>() * losses).sum();
}

Eigen::ArrayXf BinomialLoss::start(const FloatsView& targets, const FloatsView& weights) const {
  const Eigen::ArrayXf logs = MultinomialLoss(2, floor).start(targets, weights);
  return Eigen::ArrayXf::Constant(1, logs[1] - logs[0]);
}

double BinomialLoss::loss(const FloatsView& targets, const FloatsView& weights, const Scores& scores) const {
  const Eigen::ArrayXf against = (scores.col(0) * (1 - 2 * targets)).max(kLeastExponent).min(-kLeastExponent);
  return floored_log_loss((1 + against.exp()).inverse(), weights, 2, floor);
}

Eigen::ArrayXf MultinomialLoss::start(const FloatsView& targets, const FloatsView& weights) const {
  Eigen::ArrayXd totals = Eigen::ArrayXd::Zero(classes);
  for (Index i = 0; i < targets.size(); ++i) totals[Index(targets[i])] += weights[i];
  const Eigen::ArrayXd right = (totals - floor * totals.sum()).max(0.0) + kPriorWeight;
  return (right / right.sum()).log().cast<float>();
}

double MultinomialLoss::loss(const FloatsView& targets, const FloatsView& weights,
                             const Scores& scores) const {
  Eigen::ArrayXf own(targets.size()), largest = scores.col(0), powers = Eigen::ArrayXf::Zero(targets.size());
  for (Index i = 0; i < targets.size(); ++i) own[i] = scores(i, Index(targets[i]));
  for (Index k = 1; k < classes; ++k) largest = largest.max(scores.col(k));
  for (Index k = 0; k < classes; ++k) powers += (scores.col(k) - largest).max(kLeastExponent).exp();
  return floored_log_loss((own - largest).max(kLeastExponent).exp() / powers, weights, classes, floor);
}

}  // namespace rockelm
