// The losses that trees can minimise. Each is a function of a row's target y and its raw scores f.
#pragma once

#include "boosting/kernels.hpp"
#include "linalg/types.hpp"

namespace rockelm {

// One row per data row and one column per output, like the bins.
using Scores = Eigen::ArrayXXf;
using FloatsView = Eigen::Ref<const Eigen::ArrayXf>;

// Its methods take many rows at a time, and may be called from several threads at once.
struct TreeObjective {
  virtual ~TreeObjective() = default;

  virtual Index outputs() const { return 1; }
  virtual bool accepts(const FloatsView& targets) const = 0;

  // The constant scores of least loss.
  virtual Eigen::ArrayXf start(const FloatsView& targets, const FloatsView& weights) const = 0;

  // Each row's weighted gradient, and the diagonal of its Hessian.
  virtual void differentiate(const LossTile& tile) const = 0;

  // The weighted sum.
  virtual double loss(const FloatsView& targets, const FloatsView& weights, const Scores& scores) const = 0;
};

// (y - f)^2 / 2
struct SquaredError final : TreeObjective {
  bool accepts(const FloatsView& targets) const override { return targets.allFinite(); }
  Eigen::ArrayXf start(const FloatsView& targets, const FloatsView& weights) const override;
  void differentiate(const LossTile& tile) const override { squared_error_terms(tile); }
  double loss(const FloatsView& targets, const FloatsView& weights, const Scores& scores) const override;
};

// Half the Tweedie deviance of the mean m = e^f, for y >= 0 and a power p in [1, 2]:
// m^(2 - p) / (2 - p) + y m^(1 - p) / (p - 1) - y^(2 - p) / ((2 - p) (p - 1))
// Its limits at the ends are Poisson's and gamma's.
struct TweedieLoss final : TreeObjective {
  explicit TweedieLoss(float variance_power) : power(variance_power) {
    require(1 <= power && power <= 2, "The Tweedie power must lie between 1 and 2.");
  }

  bool accepts(const FloatsView& targets) const override {
    return targets.allFinite() && (targets >= 0).all();
  }
  Eigen::ArrayXf start(const FloatsView& targets, const FloatsView& weights) const override;
  void differentiate(const LossTile& tile) const override { tweedie_terms(tile, power); }
  double loss(const FloatsView& targets, const FloatsView& weights, const Scores& scores) const override;

  float power;
};

inline void check_floor(Index classes, float floor) {
  require(classes > 1 && 0 <= floor && float(classes) * floor < 1,
          "The number of classes or the floor is out of range.");
}

// The log loss of K classes where a share K floor of the labels is drawn at random:
//   -log(floor + (1 - K floor) p_y)
// It is bounded, and its gradient is the usual one times the chance that the label is right. So is the
// Hessian that trees use, which is that of the upper bound in the EM algorithm.
//
// p_1 = 1 / (1 + e^-f), and y is 0 or 1.
struct BinomialLoss final : TreeObjective {
  explicit BinomialLoss(float least) : floor(least) { check_floor(2, floor); }

  bool accepts(const FloatsView& targets) const override { return (targets == 0 || targets == 1).all(); }
  Eigen::ArrayXf start(const FloatsView& targets, const FloatsView& weights) const override;
  void differentiate(const LossTile& tile) const override { binomial_terms(tile, floor); }
  double loss(const FloatsView& targets, const FloatsView& weights, const Scores& scores) const override;

  float floor;
};

// p is the softmax of f, and y the class number.
struct MultinomialLoss final : TreeObjective {
  MultinomialLoss(Index n_classes, float least) : classes(n_classes), floor(least) {
    check_floor(classes, floor);
  }

  Index outputs() const override { return classes; }
  bool accepts(const FloatsView& targets) const override {
    return (targets >= 0 && targets < float(classes)).all();
  }
  Eigen::ArrayXf start(const FloatsView& targets, const FloatsView& weights) const override;
  void differentiate(const LossTile& tile) const override { multinomial_terms(tile, floor); }
  double loss(const FloatsView& targets, const FloatsView& weights, const Scores& scores) const override;

  Index classes;
  float floor;
};

}  // namespace rockelm
