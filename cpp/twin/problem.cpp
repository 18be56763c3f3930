#include "twin/problem.hpp"

namespace rockelm {

TwinProblem::TwinProblem(Reductions& rows, const Objective& objective, const MatrixView& ridge,
                         bool fit_intercept)
    : rows_(rows),
      objective_(objective),
      ridge_(ridge),
      fit_intercept_(fit_intercept),
      grams_(rows.class_grams()),
      total_gram_(Matrix::Zero(size(), size())) {
  require(grams_.size() == objective.classes.size(), "Each class needs a Gram matrix.");
  for (Index k = 0; k < classes(); ++k) {
    require(grams_[k].rows() == size() && grams_[k].cols() == size(),
            "The ridge matrix does not match the layer.");
    require(class_weight(k) > 0, "Each class needs a row of positive weight.");
    total_gram_ += grams_[k];
  }
}

Matrix TwinProblem::quadratic(Index k, double other_factor) const {
  const double fisher = objective_.classes[k].fisher;
  const Vector sums = column_sums(grams_[k]);
  Matrix matrix = (1 + fisher - other_factor) * grams_[k] + other_factor * total_gram_;
  matrix.selfadjointView<Eigen::Lower>().rankUpdate(sums, -fisher / class_weight(k));
  matrix.topLeftCorner(size() - 1, size() - 1) += ridge_;
  if (!fit_intercept_) matrix.row(size() - 1) = Vector::Unit(size(), size() - 1);
  return matrix;
}

Vector TwinProblem::convex_target(Index k) const {
  Vector target = objective_.classes[k].C * (column_sums(grams_[k]) - column_sums(total_gram_));
  if (!fit_intercept_) target[size() - 1] = 0;
  return target;
}

Planes TwinProblem::describe(const Indices& classes, const Matrix& planes) const {
  Vector own_means(classes.size());
  for (Index i = 0; i < classes.size(); ++i) {
    own_means[i] = column_sums(grams_[classes[i]]).dot(planes.col(i)) / class_weight(classes[i]);
  }
  return {planes, classes, own_means};
}

std::vector<Iterate> TwinProblem::evaluate(const Indices& classes, const Matrix& planes) const {
  const Evaluation sums = rows_.evaluate(describe(classes, planes));
  const Index nodes = size() - 1;
  std::vector<Iterate> iterates;
  for (Index i = 0; i < classes.size(); ++i) {
    const Vector ridge_gradient = ridge_.selfadjointView<Eigen::Lower>() * planes.col(i).head(nodes);
    Vector gradient = sums.gradient.col(i);
    gradient.head(nodes) += ridge_gradient;
    if (!fit_intercept_) gradient[nodes] = 0;
    iterates.push_back({planes.col(i), gradient,
                        sums.value[i] + ridge_gradient.dot(planes.col(i).head(nodes)) / 2,
                        sums.capped_weight[i] / class_weight(classes[i])});
  }
  return iterates;
}

std::vector<Matrix> TwinProblem::reweighting(const Indices& classes, const Matrix& planes) const {
  std::vector<Matrix> changes = rows_.reweighting(describe(classes, planes));
  if (!fit_intercept_) {
    for (Matrix& change : changes) change.row(size() - 1).setZero();
  }
  return changes;
}

bool TwinProblem::lost_own_class(Index k, const Iterate& iterate) const {
  return objective_.classes[k].metric.flat_beyond_cap() && iterate.capped_share > 1 - 1e-12;
}

}  // namespace rockelm
