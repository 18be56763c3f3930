// Gradient boosting of oblivious trees, once for each fold.
#pragma once

#include "boosting/grower.hpp"

namespace rockelm {

struct StoppingRule {
  Index most_trees = 0;
  Index trees_per_check = 1;
  Index patience = 0;     // checks without progress
  double least_gain = 0;  // the share of the loss that a check must remove to count as progress
};

struct BoostedFolds {
  std::vector<Trees> folds;    // a constant, then every tree that was grown
  std::vector<double> losses;  // the mean held-out loss, at the start and at each check
};

// The folds grow side by side and stop together: their summed held-out loss is steadier
// than any one's. `unordered` marks columns of levels.
BoostedFolds boost(const BinsView& bins, const std::vector<bool>& unordered, const Targets& targets,
                   const Eigen::Ref<const Eigen::Matrix<Byte, Eigen::Dynamic, 1>>& folds, Index n_folds,
                   const TreeOptions& options, const StoppingRule& stopping, std::uint64_t seed,
                   const Runtime& runtime);

}  // namespace rockelm
