#include "ridge/leave_out.hpp"

#include "linalg/inverse_form.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

// Of the weight, or of one less a leverage: a smaller share than this is rounding.
constexpr double kNothingLeft = 1e-10;

// Consecutive groups that one task handles: one large group, or small ones that about fill a tile.
struct Batch {
  Index first, end;
};

std::vector<Batch> make_batches(const RidgeProblem& problem, const Groups& groups) {
  const Index tile = tile_columns(problem.rows.layer().stride());
  const auto large = [&](Index group) { return problem.is_large(groups.size(group)); };
  std::vector<Batch> batches;
  for (Index first = 0, end = 1; first < groups.count(); first = end++) {
    while (end < groups.count() && !large(first) && !large(end) &&
           groups.start(end + 1) - groups.start(first) <= tile)
      ++end;
    batches.push_back({first, end});
  }
  return batches;
}

class LeaveOut {
 public:
  LeaveOut(const RidgeProblem& problem, const Groups& groups, double ridge, const RidgeSolution& solution)
      : problem_(problem),
        groups_(groups),
        ridge_(ridge),
        planes_(pad_rows(solution.planes, problem.rows.layer().stride())),
        form_(solution.factor.lower(), problem.rows.single()),
        fitted_(planes_.cols(), groups.rows().size()),
        held_out_(planes_.cols(), groups.rows().size()) {}

  GroupScores run() && {
    const std::vector<Batch> batches = make_batches(problem_, groups_);
    problem_.runtime.parallel_for(Index(batches.size()), [&](Index task) {
      const Batch& batch = batches[task];
      problem_.is_large(groups_.size(batch.first)) ? by_downdating(batch.first) : by_leverages(batch);
    });
    return {std::move(fitted_), std::move(held_out_)};
  }

 private:
  void by_downdating(Index group) {
    const Moments moments = problem_.moments_of(groups_.members(group));
    const Matrix others = pad_rows(problem_.planes_without(moments, ridge_), planes_.rows());
    const Index start = groups_.start(group);
    problem_.runtime.parallel_ranges(
        groups_.size(group), tile_columns(planes_.rows()), [&](Index first, Index count) {
          const Matrix hidden = problem_.rows.gather(groups_.rows().segment(start + first, count));
          tile_inner(planes_, hidden, fitted_.middleCols(start + first, count));
          tile_inner(others, hidden, held_out_.middleCols(start + first, count));
        });
  }

  void by_leverages(const Batch& batch) {
    const Index start = groups_.start(batch.first), count = groups_.start(batch.end) - start;
    const Matrix hidden = problem_.rows.gather(groups_.rows().segment(start, count));
    tile_inner(planes_, hidden, fitted_.middleCols(start, count));
    const Matrix whitened = form_.whiten(hidden);
    for (Index group = batch.first; group < batch.end; ++group) {
      const auto own = whitened.middleCols(groups_.start(group) - start, groups_.size(group));
      own.cols() == 1 ? one_row(groups_.start(group), dot(own.data(), own.data(), own.rows()))
                      : block(group, own);
    }
  }

  // With the leverage l = w h' A^-1 h, the held-out score is (fitted - l y) / (1 - l).
  void one_row(Index place, double form) {
    const Index row = groups_.rows()[place];
    const double leverage = problem_.weights[row] * form;
    if (!(1 - leverage > kNothingLeft)) return void(held_out_.col(place).setZero());
    held_out_.col(place) = (fitted_.col(place) - leverage * problem_.targets.col(row)) / (1 - leverage);
  }

  // With Q = H' A^-1 H over the group and S = sqrt(W), the held-out scores are
  //   fitted - Q S (I - S Q S)^-1 S (y - fitted)
  void block(Index group, const MatrixView& whitened) {
    const Indices members = groups_.members(group);
    const Index count = members.size();
    const auto fitted = fitted_.middleCols(groups_.start(group), count);
    auto held_out = held_out_.middleCols(groups_.start(group), count);

    Matrix forms(count, count);
    tile_inner(whitened, whitened, forms);
    const Vector roots = problem_.weights(members).cwiseSqrt();
    const Matrix remainder = Matrix::Identity(count, count) - roots.asDiagonal() * forms * roots.asDiagonal();
    const std::optional<Cholesky> factor = Cholesky::if_definite(remainder, problem_.runtime);
    const bool others_weigh = roots.squaredNorm() < (1 - kNothingLeft) * problem_.moments.weight();
    if (!others_weigh || !factor || factor->least_pivot() <= kNothingLeft) return void(held_out.setZero());
    const Matrix residuals = (columns_of(problem_.targets, members) - fitted).transpose();
    const Matrix corrections = roots.asDiagonal() * factor->solve_columns(roots.asDiagonal() * residuals);
    held_out = fitted - corrections.transpose() * forms;
  }

  const RidgeProblem& problem_;
  const Groups& groups_;
  double ridge_;
  Matrix planes_;
  InverseForm form_;
  Matrix fitted_, held_out_;
};

}  // namespace

RidgeSolution RidgeProblem::solve(double ridge) const {
  return solve_ridge(moments.safe_gram(), moments.cross, penalty, ridge, runtime);
}

Moments RidgeProblem::moments_of(const IndicesView& chosen) const {
  return sum_moments(rows, chosen, targets, weights, runtime);
}

Matrix RidgeProblem::planes_without(const Moments& group, double ridge) const {
  if (group.weight() >= (1 - kNothingLeft) * moments.weight())
    return Matrix::Zero(moments.cross.rows(), moments.cross.cols());
  return solve_ridge(moments.safe_gram() - group.gram, moments.cross - group.cross, penalty, ridge, runtime)
      .planes;
}

GroupScores leave_out(const RidgeProblem& problem, const Groups& groups, double ridge,
                      const RidgeSolution& solution) {
  return LeaveOut(problem, groups, ridge, solution).run();
}

}  // namespace rockelm
