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
  std::vector<double> losses;  // the mean validation loss, at the start and at each check
};

// The folds grow side by side and stop together: their summed validation loss is steadier than any one's.
BoostedFolds boost(const std::vector<BoostingFold>& folds, const TreeOptions& options,
                   const StoppingRule& stopping, std::uint64_t seed, const Runtime& runtime);

// Boosts again with each fold's splits as they are, so that only the leaves are learnt from these rows.
std::vector<Trees> refit_leaves(const std::vector<BoostingFold>& folds, const std::vector<TreesView>& grown,
                                const TreeOptions& options, const Runtime& runtime);

}  // namespace rockelm
