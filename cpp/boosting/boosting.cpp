#include "boosting/boosting.hpp"

namespace rockelm {
namespace {

std::vector<BinnedColumn> describe(const BinsView& bins, const std::vector<bool>& unordered) {
  std::vector<BinnedColumn> columns;
  for (Index j = 0; j < bins.cols(); ++j) {
    columns.push_back({bins.col(j).maxCoeff() + 1, bins.col(j).minCoeff() == 0, unordered[j]});
  }
  return columns;
}

}  // namespace

BoostedFolds boost(const BinsView& bins, const std::vector<bool>& unordered, const Targets& targets,
                   const Eigen::Ref<const Eigen::Matrix<Byte, Eigen::Dynamic, 1>>& folds, Index n_folds,
                   const TreeOptions& options, const StoppingRule& stopping, std::uint64_t seed,
                   const Runtime& runtime) {
  const Index rows = bins.rows();
  require(0 < rows && rows < (Index(1) << 32) && bins.cols() > 0 && Index(unordered.size()) == bins.cols() &&
              targets.values.size() == rows && targets.weights.size() == rows && folds.size() == rows,
          "The bins, targets and folds differ in size.");
  require(0 < options.depth && options.depth <= kMostDepth && options.l2 > 0 && options.leaf_rows > 0 &&
              0 < options.column_share && options.column_share <= 1 && stopping.trees_per_check > 0,
          "An option of the trees is out of range.");
  require(targets.values.allFinite() &&
              (targets.classes == 0 ||
               (targets.values.minCoeff() >= 0 && targets.values.maxCoeff() < float(targets.classes))),
          "A target is not finite, or not one of the classes.");

  const BoostingProblem problem{bins, describe(bins, unordered), targets, folds.data()};
  std::vector<Grower> growers;
  growers.reserve(n_folds);
  for (Index fold = 0; fold < n_folds; ++fold) {
    Trees& trees = growers.emplace_back(problem, options, Byte(fold), seed).trees();
    trees.values.reserve(trees.values.size() * (1 + stopping.most_trees));  // untouched pages cost nothing
  }

  BoostedFolds boosted;
  const double total_weight = targets.weights.cast<double>().sum();
  const Index last_check = stopping.most_trees / stopping.trees_per_check;
  Index done = 0, last_progress = 0;
  while (true) {
    // The checks up to this one are made whatever they find, so the threads need not meet sooner.
    const Index due = std::min(last_progress + stopping.patience, last_check);
    if (done > due) break;
    Matrix losses(n_folds, due + 1 - done);
    runtime.take_turns(n_folds, losses.cols(), [&](Index fold, Index step) {
      while (growers[fold].trees().count() <= (done + step) * stopping.trees_per_check) {
        runtime.check();
        growers[fold].add_tree();
      }
      losses(fold, step) = growers[fold].held_out_loss();
    });
    for (const auto& of_folds : losses.colwise()) {
      boosted.losses.push_back(of_folds.sum() / total_weight);
      runtime.report(boosted.losses[done]);
      if (boosted.losses[done] < (1 - stopping.least_gain) * boosted.losses[last_progress])
        last_progress = done;
      ++done;
    }
  }
  for (Grower& grower : growers) boosted.folds.push_back(std::move(grower.trees()));
  return boosted;
}

}  // namespace rockelm
