#include "twin/loss.hpp"

#include <cmath>

namespace rockelm {
namespace {

// u^2
struct Squared {
  LossPoint operator()(double u) const { return {u * u, 2 * u}; }
};

// u^2 / (r u^2 + 1)
struct SquaredFractional {
  double r;

  LossPoint operator()(double u) const {
    const double shrink = 1 / (r * u * u + 1);
    return {u * u * shrink, 2 * u * shrink * shrink};
  }
};

// 2 min(sqrt(u^2 + smoothing^2) - smoothing, cap). It is concave in u^2, so dl/d(u^2) is a curvature.
struct CappedAbsolute {
  double cap, smoothing;

  LossPoint operator()(double u) const {
    const double root = std::sqrt(u * u + smoothing * smoothing);
    if (root - smoothing > cap) return {2 * cap, 0, 0};
    return {2 * (root - smoothing), 2 * u / root, 1 / root};
  }
};

// sigma^2 (1 - exp(-(u)+^2 / (2 sigma^2)))
struct Welsch {
  double sigma;

  LossPoint operator()(double u) const {
    if (u <= 0) return {0, 0};
    const double decay = std::expm1(-u * u / (2 * sigma * sigma));
    return {-sigma * sigma * decay, u * (1 + decay)};
  }
};

template <class Formula>
Loss smooth(Formula formula) {
  return {
      [formula](const double* u, Index count, LossPoint* out) { std::transform(u, u + count, out, formula); },
      std::nullopt};
}

// 2 min((u)+, cap)
Loss hinge(double cap) {
  Loss loss = smooth(
      [cap](double u) -> LossPoint { return {2 * std::clamp(u, 0.0, cap), 2.0 * (0 < u && u <= cap)}; });
  loss.hinge_cap = cap;
  return loss;
}

}  // namespace

const std::map<std::string, NamedLoss>& named_losses() {
  using P = const LossParameters&;
  static const std::map<std::string, NamedLoss> table = {
      {"squared", {{}, [](P) { return smooth(Squared{}); }}},
      {"sf", {{{"r", 0.5}}, [](P p) { return smooth(SquaredFractional{p.at("r")}); }}},
      {"capped_l1",
       {{{"loss_cap", 1}, {"smoothing", 0.05}},
        [](P p) { return smooth(CappedAbsolute{p.at("loss_cap"), p.at("smoothing")}); }}},
      {"welsch", {{{"sigma", 1}}, [](P p) { return smooth(Welsch{p.at("sigma")}); }}},
      {"hinge", {{}, [](P) { return hinge(HUGE_VAL); }}},
      {"capped_hinge", {{{"loss_cap", 1}}, [](P p) { return hinge(p.at("loss_cap")); }}},
  };
  return table;
}

}  // namespace rockelm
