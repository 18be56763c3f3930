#pragma once

#include "linalg/runtime.hpp"
#include "linalg/solver.hpp"
#include "twin/reductions.hpp"

namespace rockelm {

struct PlaneFit : SolverStatus {
  Vector plane;
  std::vector<double> history;  // J at the start and after each step
  double capped_share = 0;      // of the class's own weight
};

// A plane with J and its gradient there.
struct Iterate {
  Vector plane, gradient;
  double value, capped_share;
};

// J in full: the sums over rows, the ridge term, and the matrices of the convex fit (M = f^2, l = u^2).
// Without an intercept, that coordinate has a unit row in every matrix and a zero in every vector.
class TwinProblem {
 public:
  // `ridge` is R over the nodes. Every class needs positive weight.
  TwinProblem(Reductions& rows, const Objective& objective, const MatrixView& ridge, bool fit_intercept);

  const Objective& objective() const { return objective_; }
  Index classes() const { return Index(grams_.size()); }
  Index size() const { return ridge_.rows() + 1; }
  double class_weight(Index k) const { return grams_[k](size() - 1, size() - 1); }
  bool fit_intercept() const { return fit_intercept_; }

  // H_A' S H_A + fisher (centred H_A' S H_A) + R + other_factor H_B' S H_B, in the lower triangle.
  Matrix quadratic(Index k, double other_factor) const;
  Matrix convex_matrix(Index k) const { return quadratic(k, objective_.classes[k].C); }
  Vector convex_target(Index k) const;  // -C H_B' s

  // One pass over the rows for all the given planes.
  std::vector<Iterate> evaluate(const Indices& classes, const Matrix& planes) const;
  std::vector<Matrix> reweighting(const Indices& classes, const Matrix& planes) const;

  // True where J no longer depends on any of the class's own rows, a trap that solvers stop short of.
  bool lost_own_class(Index k, const Iterate& iterate) const;

 private:
  Vector column_sums(const Matrix& gram) const { return gram.row(size() - 1); }
  Planes describe(const Indices& classes, const Matrix& planes) const;

  Reductions& rows_;
  const Objective& objective_;
  MatrixView ridge_;
  bool fit_intercept_;
  std::vector<Matrix> grams_;
  Matrix total_gram_;
};

}  // namespace rockelm
