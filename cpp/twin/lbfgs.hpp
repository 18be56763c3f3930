#pragma once

#include <deque>

#include "linalg/cholesky.hpp"

namespace rockelm {

// The limited-memory BFGS estimate of an inverse Hessian, built on a Cholesky preconditioner.
class LbfgsMemory {
 public:
  // Skips a pair of non-positive curvature, which would spoil positive definiteness.
  void remember(Vector step, Vector gradient_change) {
    const double curvature = step.dot(gradient_change);
    if (!(curvature > 1e-12 * step.norm() * gradient_change.norm())) return;
    if (pairs_.size() == kLength) pairs_.pop_front();
    pairs_.push_back({std::move(step), std::move(gradient_change), curvature});
  }

  bool empty() const { return pairs_.empty(); }
  void clear() { pairs_.clear(); }

  // The two-loop recursion (Nocedal and Wright, Algorithm 7.4).
  Vector direction(Vector gradient, const Cholesky& preconditioner) const {
    Vector shares(pairs_.size());
    for (Index i = shares.size(); i-- > 0;) {
      shares[i] = pairs_[i].step.dot(gradient) / pairs_[i].curvature;
      gradient -= shares[i] * pairs_[i].change;
    }
    Vector result = preconditioner.solve(gradient);
    for (Index i = 0; i < shares.size(); ++i) {
      result += (shares[i] - pairs_[i].change.dot(result) / pairs_[i].curvature) * pairs_[i].step;
    }
    return -result;
  }

 private:
  struct Pair {
    Vector step, change;
    double curvature;
  };

  static constexpr std::size_t kLength = 20;
  std::deque<Pair> pairs_;
};

}  // namespace rockelm
