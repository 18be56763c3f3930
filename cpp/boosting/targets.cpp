#include "boosting/targets.hpp"

namespace rockelm {

Eigen::ArrayXf Targets::best_constant() const {
  if (classes == 0) {
    const double total = std::max(weights.cast<double>().sum(), 1e-30);
    return Eigen::ArrayXf::Constant(1, float((weights * values).cast<double>().sum() / total));
  }
  Eigen::ArrayXd totals = Eigen::ArrayXd::Constant(classes, 0.5);  // so that an absent class is finite
  for (Index i = 0; i < values.size(); ++i) totals[Index(values[i])] += weights[i];
  if (classes == 2) return Eigen::ArrayXf::Constant(1, float(std::log(totals[1] / totals[0])));
  return (totals / totals.sum()).log().cast<float>();
}

double Targets::loss(const Scores& scores) const {
  if (classes == 0) return (weights * (values - scores.col(0)).square()).cast<double>().sum() / 2;
  constexpr float kLeastExponent = -60;  // above the subnormal numbers
  Eigen::ArrayXf own(values.size()), largest = scores.col(0), powers = Eigen::ArrayXf::Zero(values.size());
  if (classes == 2) {  // the first class's logit is 0
    own = values * largest;
    largest = largest.max(0.f);
    powers = (-largest).max(kLeastExponent).exp();
  } else {
    for (Index i = 0; i < values.size(); ++i) own[i] = scores(i, Index(values[i]));
    for (Index k = 1; k < classes; ++k) largest = largest.max(scores.col(k));
  }
  for (Index k = 0; k < outputs(); ++k) powers += (scores.col(k) - largest).max(kLeastExponent).exp();
  return (weights * (powers.log() + largest - own)).cast<double>().sum();
}

}  // namespace rockelm
