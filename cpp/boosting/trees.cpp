#include "boosting/trees.hpp"

#include "boosting/kernels.hpp"

namespace rockelm {

void find_leaves(const BinColumns& bins, const Split* splits, const LevelSet* sets, Index depth, Index first,
                 Index count, Byte* leaves) {
  std::fill_n(leaves, count, 0);
  for (Index level = 0; level < depth; ++level) {
    const Byte bit = Byte(1 << level), *column = bins.columns[splits[level].column] + first;
    const auto [_, low, span] = splits[level];
    splits[level].is_on_levels() ? mark_set(column, count, sets[low].data(), bit, leaves)
                                 : mark_interval(column, count, Byte(low), Byte(span), bit, leaves);
  }
}

void TreesView::check(const BinColumns& bins) const {
  for (const Split* split = splits; split != splits + count * depth; ++split) {
    require(0 <= split->column && split->column < bins.count(),
            "A tree asks for a column that is not there.");
    require(!split->is_on_levels() || (0 <= split->low && split->low < n_sets),
            "A tree asks for a set of levels that is not there.");
  }
}

Matrix tree_scores(const TreesView& trees, const BinColumns& bins, const Runtime& runtime) {
  trees.check(bins);
  const Index depth = trees.depth, outputs = trees.outputs, leaves = Index(1) << depth;
  constexpr Index kTile = 1024;  // rows whose bins and sums stay in cache while all trees pass
  Matrix scores(outputs, bins.rows);
  runtime.parallel_ranges(bins.rows, kTile, [&](Index first, Index rows) {
    Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(rows, outputs);
    Byte leaf_of[kTile];
    for (Index tree = 0; tree < trees.count; ++tree) {
      find_leaves(bins, &trees.splits[tree * depth], trees.sets, depth, first, rows, leaf_of);
      for (Index k = 0; k < outputs; ++k) {
        add_leaf_values(&trees.values[(tree * outputs + k) * leaves], leaves, leaf_of, rows,
                        sums.col(k).data());
      }
    }
    scores.middleCols(first, rows) = sums.transpose().cast<double>();
  });
  return scores;
}

}  // namespace rockelm
