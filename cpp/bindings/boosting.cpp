#include "boosting/boosting.hpp"

#include "bindings/trees.hpp"

namespace rockelm {

BinColumns columns_of(const BinBlocks& blocks) {
  BinColumns bins;
  for (const auto& block : blocks) {
    require(block.ndim() == 2 && block.shape(0) == blocks[0].shape(0), "The blocks of bins differ in size.");
    bins.rows = block.shape(0);
    for (Index j = 0; j < block.shape(1); ++j) bins.columns.push_back(block.data() + j * bins.rows);
  }
  return bins;
}

TreesView view_of(const TreeArrays& arrays) {
  const auto& [splits, values, sets] = arrays;
  require(splits.ndim() == 3 && values.ndim() == 3 && splits.shape(0) == values.shape(0) &&
              0 < splits.shape(1) && splits.shape(1) <= kMostDepth && splits.shape(2) == 3 &&
              values.shape(2) == 1 << splits.shape(1) && sets.ndim() == 2 &&
              sets.shape(1) == sizeof(LevelSet),
          "The trees' splits, leaves and sets differ in size.");
  return {splits.shape(0),
          splits.shape(1),
          values.shape(1),
          sets.shape(0),
          reinterpret_cast<const Split*>(splits.data()),
          values.data(),
          reinterpret_cast<const LevelSet*>(sets.data())};
}

namespace {

// The fields of a BoostingFold, in arrays that own them.
using FoldArrays = std::tuple<BinBlocks, std::vector<ColumnType>, Contiguous<float>, Contiguous<float>,
                              Contiguous<bool>, std::shared_ptr<TreeObjective>>;

std::vector<BoostingFold> folds_of(const std::vector<FoldArrays>& arrays) {
  std::vector<BoostingFold> folds;
  for (const auto& [bins, orders, targets, weights, validates, objective] : arrays) {
    folds.push_back({columns_of(bins),
                     orders,
                     {targets.data(), targets.size()},
                     {weights.data(), weights.size()},
                     {validates.data(), validates.size()},
                     *objective});
  }
  return folds;
}

BoostedFolds boost_arrays(const std::vector<FoldArrays>& arrays, const TreeOptions& options,
                          const StoppingRule& stopping, std::uint64_t seed, const Runtime& runtime) {
  const std::vector<BoostingFold> folds = folds_of(arrays);
  const py::gil_scoped_release release;
  return boost(folds, options, stopping, seed, runtime);
}

std::vector<Trees> refit_arrays(const std::vector<FoldArrays>& arrays, const std::vector<TreeArrays>& trees,
                                const TreeOptions& options, const Runtime& runtime) {
  const std::vector<BoostingFold> folds = folds_of(arrays);
  std::vector<TreesView> grown;
  for (const TreeArrays& each : trees) grown.push_back(view_of(each));
  const py::gil_scoped_release release;
  return refit_leaves(folds, grown, options, runtime);
}

Matrix score_trees(const TreeArrays& arrays, const BinBlocks& blocks, const Runtime& runtime) {
  const TreesView trees = view_of(arrays);
  const BinColumns bins = columns_of(blocks);
  const py::gil_scoped_release release;
  return tree_scores(trees, bins, runtime);
}

Contiguous<std::int32_t> splits_of(const Trees& trees) {
  return Contiguous<std::int32_t>({trees.count(), trees.depth, Index(3)}, &trees.splits.data()->column);
}

Contiguous<Byte> sets_of(const Trees& trees) {
  return Contiguous<Byte>({trees.sets.size(), sizeof(LevelSet)},
                          reinterpret_cast<const Byte*>(trees.sets.data()));
}

Contiguous<float> split_gains_of(const Trees& trees) {
  return Contiguous<float>({trees.count(), trees.depth}, trees.gains.data());
}

// A view, which keeps its owner alive.
Contiguous<float> values_of(const py::object& owner) {
  const auto& trees = owner.cast<const Trees&>();
  return Contiguous<float>({trees.count(), trees.outputs, trees.leaves()}, trees.values.data(), owner);
}

template <class Loss>
using ObjectiveClass = py::class_<Loss, TreeObjective, std::shared_ptr<Loss>>;

}  // namespace

void bind_boosting(py::module_& module) {
  module.def("bin_columns", &bin_columns, WithoutGil());
  module.def("tree_scores", &score_trees);

  py::enum_<ColumnType>(module, "ColumnType")
      .value("numbers", ColumnType::numbers)
      .value("levels", ColumnType::levels)
      .value("increasing", ColumnType::increasing)
      .value("decreasing", ColumnType::decreasing);
  py::class_<Trees>(module, "Trees")
      .def_property_readonly("splits", &splits_of)
      .def_property_readonly("sets", &sets_of)
      .def_property_readonly("gains", &split_gains_of)
      .def_property_readonly("values", &values_of);
  py::class_<TreeOptions>(module, "TreeOptions")
      .def(py::init<Index, float, float, float, float, float, float, Index, Index, Index>(), "depth"_a,
           "rate"_a, "rate_growth"_a, "l2"_a, "gain_noise"_a, "column_share"_a, "by_gain"_a, "split_rows"_a,
           "leaf_rows"_a, "most_cuts"_a = kMostBins);
  py::class_<StoppingRule>(module, "StoppingRule")
      .def(py::init<Index, Index, Index, double>(), "most_trees"_a, "trees_per_check"_a, "patience"_a,
           "least_gain"_a);
  py::class_<BoostedFolds>(module, "BoostedFolds")
      .def_readonly("folds", &BoostedFolds::folds)
      .def_readonly("losses", &BoostedFolds::losses);
  py::class_<TreeObjective, std::shared_ptr<TreeObjective>>(module, "TreeObjective");
  ObjectiveClass<SquaredError>(module, "SquaredError").def(py::init<>());
  ObjectiveClass<TweedieLoss>(module, "TweedieLoss").def(py::init<float>());
  ObjectiveClass<BinomialLoss>(module, "BinomialLoss").def(py::init<float>(), "floor"_a = 0);
  ObjectiveClass<MultinomialLoss>(module, "MultinomialLoss")
      .def(py::init<Index, float>(), "classes"_a, "floor"_a = 0);
  module.def("boost", &boost_arrays);
  module.def("refit_leaves", &refit_arrays);
}

}  // namespace rockelm
