#include "boosting/trees.hpp"

#include "boosting/kernels.hpp"

namespace rockelm {

void find_leaves(const BinColumns& bins, const Split* splits, Index depth, Index first, Index count,
                 Byte* leaves) {
  std::fill_n(leaves, count, 0);
  for (Index level = 0; level < depth; ++level) {
    const Split split = splits[level];
    const Byte bit = Byte(1 << level), *column = bins.columns[split.column] + first;
    for (Index i = 0; i < count; ++i) leaves[i] |= split.holds(column[i]) ? bit : 0;
  }
}

Matrix tree_scores(const TreesView& trees, const BinColumns& bins, const Runtime& runtime) {
  const Index depth = trees.depth, outputs = trees.outputs, leaves = Index(1) << depth;
  for (const Split* split = trees.splits; split != trees.splits + trees.count * depth; ++split) {
    require(0 <= split->column && split->column < bins.count(),
            "A tree asks for a column that is not there.");
  }
  constexpr Index kTile = 1024;  // rows whose bins and sums stay in cache while all trees pass
  Matrix scores(outputs, bins.rows);
  runtime.parallel_ranges(bins.rows, kTile, [&](Index first, Index rows) {
    Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(rows, outputs);
    Byte leaf_of[kTile];
    for (Index tree = 0; tree < trees.count; ++tree) {
      find_leaves(bins, &trees.splits[tree * depth], depth, first, rows, leaf_of);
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
