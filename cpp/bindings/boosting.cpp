#include "boosting/boosting.hpp"

#include "bindings/common.hpp"
#include "features/relevance.hpp"

namespace rockelm {
namespace {

template <class Scalar>
using Contiguous = py::array_t<Scalar, py::array::c_style>;

// splits: trees x depth x (column, low, span). values: trees x outputs x leaves.
Matrix score_trees(const Contiguous<std::int32_t>& splits, const Contiguous<float>& values,
                   const BinsView& bins, const Runtime& runtime) {
  require(splits.ndim() == 3 && values.ndim() == 3 && splits.shape(0) == values.shape(0) &&
              0 < splits.shape(1) && splits.shape(1) <= kMostDepth && splits.shape(2) == 3 &&
              values.shape(2) == 1 << splits.shape(1),
          "The trees' splits and leaves differ in size.");
  const TreesView trees{splits.shape(0), splits.shape(1), values.shape(1),
                        reinterpret_cast<const Split*>(splits.data()), values.data()};
  const py::gil_scoped_release release;
  return tree_scores(trees, bins, runtime);
}

Contiguous<std::int32_t> splits_of(const Trees& trees) {
  return Contiguous<std::int32_t>({trees.count(), trees.depth, Index(3)}, &trees.splits.data()->column);
}

// A view, which keeps its owner alive.
Contiguous<float> values_of(const py::object& owner) {
  const auto& trees = owner.cast<const Trees&>();
  return Contiguous<float>({trees.count(), trees.outputs, trees.leaves()}, trees.values.data(), owner);
}

}  // namespace

void bind_boosting(py::module_& module) {
  module.def("bin_columns", &bin_columns, WithoutGil());
  module.def("swap_sensitivity", &swap_sensitivity, WithoutGil());
  module.def("tree_scores", &score_trees);

  py::class_<Trees>(module, "Trees")
      .def_property_readonly("splits", &splits_of)
      .def_property_readonly("values", &values_of);
  py::class_<TreeOptions>(module, "TreeOptions")
      .def(py::init<Index, float, float, float, float, float, float, Index, Index>(), "depth"_a, "rate"_a,
           "speedup"_a, "l2"_a, "gain_noise"_a, "column_share"_a, "by_gain"_a, "split_rows"_a, "leaf_rows"_a);
  py::class_<StoppingRule>(module, "StoppingRule")
      .def(py::init<Index, Index, Index, double>(), "most_trees"_a, "trees_per_check"_a, "patience"_a,
           "least_gain"_a);
  py::class_<BoostedFolds>(module, "BoostedFolds")
      .def_readonly("folds", &BoostedFolds::folds)
      .def_readonly("losses", &BoostedFolds::losses);
  module.def(
      "boost",
      [](const BinsView& bins, const std::vector<bool>& unordered, const FloatsView& targets,
         const FloatsView& weights, Index classes,
         const Eigen::Ref<const Eigen::Matrix<Byte, Eigen::Dynamic, 1>>& folds, Index n_folds,
         const TreeOptions& options, const StoppingRule& stopping, std::uint64_t seed,
         const Runtime& runtime) {
        return boost(bins, unordered, {targets, weights, classes}, folds, n_folds, options, stopping, seed,
                     runtime);
      },
      WithoutGil());
}

}  // namespace rockelm
