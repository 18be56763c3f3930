#include "growth/growth.hpp"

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

Growth grow(const BinsView& bins, const std::vector<bool>& unordered, const Targets& targets,
            const Eigen::Ref<const Eigen::Matrix<Byte, Eigen::Dynamic, 1>>& folds, Index n_folds,
            const GrowthOptions& options, const StoppingRule& stopping, std::uint64_t seed,
            const Runtime& runtime) {
  const Index rows = bins.rows();
  require(0 < rows && rows < (Index(1) << 32) && bins.cols() > 0 && Index(unordered.size()) == bins.cols() &&
              targets.values.size() == rows && targets.weights.size() == rows && folds.size() == rows,
          "The bins, targets and folds differ in size.");
  require(0 < options.depth && options.depth <= kMostDepth && options.l2 > 0 && options.leaf_rows > 0 &&
              0 < options.column_share && options.column_share <= 1 && stopping.trees_per_check > 0,
          "An option of the grown layer is out of range.");
  require(targets.values.allFinite() &&
              (targets.classes == 0 ||
               (targets.values.minCoeff() >= 0 && targets.values.maxCoeff() < float(targets.classes))),
          "A target is not finite, or not one of the classes.");

  const GrowthProblem problem{bins, describe(bins, unordered), targets, folds.data()};
  std::vector<Grower> growers;
  growers.reserve(n_folds);
  for (Index fold = 0; fold < n_folds; ++fold) growers.emplace_back(problem, options, Byte(fold), seed);

  Growth growth;
  const double total_weight = targets.weights.cast<double>().sum();
  const auto advance = [&](Index trees) {
    Vector losses(n_folds);
    runtime.parallel_for(n_folds, [&](Index fold) {
      for (Index tree = 0; tree < trees; ++tree) {
        runtime.check();
        growers[fold].add_tree();
      }
      losses[fold] = growers[fold].held_out_loss();
    });
    growth.losses.push_back(losses.sum() / total_weight);
    runtime.report(growth.losses.back());
  };

  advance(0);
  Index last_progress = 0;
  for (Index check = 1; check * stopping.trees_per_check <= stopping.most_trees; ++check) {
    advance(stopping.trees_per_check);
    if (growth.losses[check] < (1 - stopping.least_gain) * growth.losses[last_progress])
      last_progress = check;
    if (check - last_progress >= stopping.patience) break;
  }
  for (Grower& grower : growers) growth.folds.push_back(std::move(grower.trees()));
  return growth;
}

}  // namespace rockelm
