#include "boosting/boosting.hpp"

namespace rockelm {
namespace {

void check(const TreeOptions& options) {
  require(0 < options.depth && options.depth <= kMostDepth && options.l2 > 0 && options.leaf_rows > 0 &&
              options.most_cuts > 0 && 0 < options.column_share && options.column_share <= 1,
          "An option of the trees is out of range.");
}

void check(const BoostingFold& fold) {
  const Index rows = fold.bins.rows;
  require(0 < rows && rows < (Index(1) << 32) && fold.bins.count() > 0 &&
              Index(fold.orders.size()) == fold.bins.count() && fold.targets.size() == rows &&
              fold.weights.size() == rows && fold.validates.size() == rows,
          "A fold's bins, targets and weights differ in size.");
  require(fold.objective.accepts(fold.targets), "A target is outside the objective's range.");
  require(fold.objective.outputs() == 1 || std::none_of(fold.orders.begin(), fold.orders.end(), sign_of),
          "Only one output can be monotone.");
}

}  // namespace

BoostedFolds boost(const std::vector<BoostingFold>& folds, const TreeOptions& options,
                   const StoppingRule& stopping, std::uint64_t seed, const Runtime& runtime) {
  check(options);
  require(stopping.trees_per_check > 0, "A check needs at least one tree.");
  const Index n_folds = Index(folds.size());
  std::vector<Grower> growers;
  growers.reserve(n_folds);
  double total_weight = 1e-300;
  for (const BoostingFold& fold : folds) {
    check(fold);
    total_weight += fold.validates.select(fold.weights, 0.f).cast<double>().sum();
    Trees& trees = growers.emplace_back(fold, options, seed++, runtime).trees();
    trees.values.reserve(trees.values.size() * (1 + stopping.most_trees));  // untouched pages cost nothing
  }

  BoostedFolds boosted;
  const Index last_check = stopping.most_trees / stopping.trees_per_check;
  Index done = 0, last_progress = 0;
  while (true) {
    // The checks up to this one are made whatever they find, so the threads need not meet sooner.
    const Index due = std::min(last_progress + stopping.patience, last_check);
    if (done > due) break;
    Matrix losses(n_folds, due + 1 - done);
    runtime.take_turns(n_folds, losses.cols(), [&](Index fold, Index step) {
      while (growers[fold].trees().count() <= (done + step) * stopping.trees_per_check) {
        growers[fold].add_tree();
      }
      losses(fold, step) = growers[fold].validation_loss();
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

std::vector<Trees> refit_leaves(const std::vector<BoostingFold>& folds, const std::vector<TreesView>& grown,
                                const TreeOptions& options, const Runtime& runtime) {
  check(options);
  require(folds.size() == grown.size(), "Each fold needs its trees.");
  std::vector<Trees> refitted(folds.size());
  runtime.parallel_for(Index(folds.size()), [&](Index fold) {
    const TreesView& old = grown[fold];
    check(folds[fold]);
    old.check(folds[fold].bins);
    require(old.depth == options.depth, "The trees have another depth than the options.");
    Grower grower(folds[fold], options, 0, runtime);
    grower.trees().sets.assign(old.sets, old.sets + old.n_sets);
    grower.trees().values.reserve(grower.trees().values.size() * old.count);
    for (Index tree = 1; tree < old.count; ++tree) grower.add_tree(old.splits + tree * old.depth);
    refitted[fold] = std::move(grower.trees());
  });
  return refitted;
}

}  // namespace rockelm
