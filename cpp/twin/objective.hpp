// The problem that every twin model solves. With A a class's rows, B all others, s their weights and
// f = h'plane, each class minimises
//   J = 1/2 sum_A s M(f) + C/2 sum_B s l(1 + f) + fisher/2 sum_A s (f - mean_A f)^2 + 1/2 plane' R plane
#pragma once

#include <cmath>

#include "twin/loss.hpp"

namespace rockelm {

// M(f) = g(f^2) with g(t) = (t + smoothing^2)^(p/2) - smoothing^p, until g reaches `cap`. From there M
// is linear in f^2, with `tail` times the slope it had. So M is concave in f^2.
class CappedMetric {
 public:
  struct Point {
    double value, weight;  // M, and dM/d(f^2)
    bool capped;
  };

  CappedMetric(double p, double cap, double tail, double smoothing)
      : p_(p), cap_(cap), shift_(smoothing * smoothing), origin_(std::pow(smoothing, p)) {
    knee_ = std::pow(cap + origin_, 2 / p) - shift_;
    tail_slope_ = std::isfinite(knee_) ? tail * below_cap(knee_).weight : 0;
  }

  Point operator()(double f) const {
    return f * f <= knee_ ? below_cap(f * f) : Point{cap_ + tail_slope_ * (f * f - knee_), tail_slope_, true};
  }

  bool is_square() const { return p_ == 2 && !std::isfinite(knee_); }
  bool flat_beyond_cap() const { return tail_slope_ == 0; }

 private:
  Point below_cap(double t) const {
    if (p_ == 2) return {t, 1, false};
    const double power = p_ == 1 ? std::sqrt(t + shift_) : std::pow(t + shift_, p_ / 2);
    return {power - origin_, p_ / 2 * power / (t + shift_), false};
  }

  double p_, cap_, shift_, origin_, knee_, tail_slope_;
};

struct ClassTerms {
  double C, fisher;
  CappedMetric metric;
};

// The terms of J that are sums over rows.
struct Objective {
  std::vector<ClassTerms> classes;
  Loss loss;
};

// Planes for some of the classes, one per column with the intercept last.
struct Planes {
  Matrix coefficients;
  Indices classes;
  Vector own_means;  // mean_A f
};

// Sums over rows, one column or entry per plane.
struct Evaluation {
  Vector value;
  Matrix gradient;
  Vector capped_weight;  // of the rows of A beyond the cap
};

}  // namespace rockelm
