// The convex twin fit (M = f^2, l = u^2, C = 1, no Fisher term) is ridge regression on class indicators,
// less one. All its planes share one matrix A, so leaving rows out has a closed form.
#pragma once

#include "linalg/cholesky.hpp"
#include "rows/hidden_rows.hpp"
#include "twin/reductions.hpp"

namespace rockelm {

class RidgeFit {
 public:
  RidgeFit(const Matrix& gram, const Matrix& class_sums, const MatrixView& penalty, double ridge,
           const Runtime& runtime);

  double ridge() const { return ridge_; }
  const Matrix& planes() const { return planes_; }  // they predict indicators: 1 + f

  // Each row's scores from a fit that lacks weight removed(k, i) of class k at that row:
  //   (fit - q removed) / (1 - q sum(removed)),   q = h' A^-1 h
  Matrix leave_out(const HiddenRows& rows, const MatrixView& removed) const;

 private:
  double ridge_;
  Cholesky factor_;
  Matrix planes_;
};

// Training rows whose leave-one-out scores judge a fit.
struct Judges {
  const HiddenRows& rows;
  IndicesView labels;
  VectorView weights;
  MatrixView removed;
};

struct JudgedFit {
  RidgeFit fit;
  Matrix scores;
  double error;  // the judges' mean squared leave-one-out error
};

// Walks from `ridge` by factors of `step`, in whichever direction lowers the error. A step of 1 stays.
JudgedFit tune_ridge(Reductions& rows, const MatrixView& penalty, const Judges& judges, double ridge,
                     double step, const Runtime& runtime);

}  // namespace rockelm
