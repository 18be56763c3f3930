#include "twin/ridge_path.hpp"

#include "linalg/inverse_form.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

constexpr int kMostSteps = 6;
constexpr double kLeastGain = 1e-4;  // of the error: below it, a walk has reached a plateau

double squared_error(Matrix scores, const Judges& judges) {
  for (Index i = 0; i < scores.cols(); ++i) scores(judges.labels[i], i) -= 1;
  return scores.colwise().squaredNorm().dot(judges.weights) / judges.weights.sum();
}

}  // namespace

RidgeFit::RidgeFit(const Matrix& gram, const Matrix& class_sums, const MatrixView& penalty, double ridge,
                   const Runtime& runtime)
    : ridge_(ridge), planes_(class_sums.rows(), class_sums.cols()) {
  Matrix system = gram;
  system.topLeftCorner(penalty.rows(), penalty.cols()) += ridge * penalty;
  factor_ = Cholesky(system, runtime);
  for (Index k = 0; k < planes_.cols(); ++k) planes_.col(k) = factor_.solve(class_sums.col(k));
}

Matrix RidgeFit::leave_out(const HiddenRows& rows, const MatrixView& removed) const {
  require(removed.rows() == planes_.cols() && removed.cols() == rows.count() &&
              rows.layer().size() == planes_.rows(),
          "The rows to leave out do not match the fit.");
  const Matrix wide_planes = pad_rows(planes_, rows.layer().stride());
  Matrix scores(planes_.cols(), rows.count());
  const InverseForm form(factor_.lower());
  rows.for_each_tile([&](const MatrixView& hidden, Index first, Index) {
    tile_inner(wide_planes, hidden, scores.middleCols(first, hidden.cols()));
    const Vector forms = form(hidden);
    for (Index i = first; i < first + hidden.cols(); ++i) {
      const double q = forms[i - first], kept = 1 - q * removed.col(i).sum();
      // Leverage reaches 1 only where nothing is left to fit.
      scores.col(i) = kept > 1e-9 ? Vector((scores.col(i) - q * removed.col(i)) / kept)
                                  : Vector::Constant(scores.rows(), 1 / double(scores.rows()));
    }
  });
  return scores;
}

JudgedFit tune_ridge(Reductions& rows, const MatrixView& penalty, const Judges& judges, double ridge,
                     double step, const Runtime& runtime) {
  const std::vector<Matrix> grams = rows.class_grams();
  const Index size = penalty.rows() + 1, classes = Index(grams.size());
  require(grams.at(0).rows() == size && judges.labels.size() == judges.rows.count() &&
              judges.weights.size() == judges.rows.count() && judges.labels.minCoeff() >= 0 &&
              judges.labels.maxCoeff() < classes,
          "The judges do not match the rows.");
  Matrix gram = Matrix::Zero(size, size), class_sums(size, classes);
  for (Index k = 0; k < classes; ++k) {
    gram += grams[k];
    class_sums.col(k) = grams[k].row(size - 1);
  }

  const auto judge = [&](double value) -> JudgedFit {
    RidgeFit fit(gram, class_sums, penalty, value, runtime);
    const Matrix scores = fit.leave_out(judges.rows, judges.removed);
    const double error = squared_error(scores, judges);
    runtime.report(error);
    return {std::move(fit), scores, error};
  };
  JudgedFit best = judge(ridge);
  for (double factor : {1 / step, step}) {
    if (step == 1 || best.fit.ridge() != ridge) break;
    for (int steps = 0; steps < kMostSteps; ++steps) {
      JudgedFit next = judge(best.fit.ridge() * factor);
      if (!(next.error < (1 - kLeastGain) * best.error)) break;
      best = std::move(next);
    }
  }
  return best;
}

}  // namespace rockelm
