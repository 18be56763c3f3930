#include "growth/growth.hpp"

#include "bindings/common.hpp"
#include "features/relevance.hpp"

namespace rockelm {
namespace {

template <class Scalar>
using Contiguous = py::array_t<Scalar, py::array::c_style>;

// splits: trees x depth x (column, low, span). values: trees x outputs x leaves.
Trees make_trees(const Contiguous<std::int32_t>& splits, const Contiguous<float>& values) {
  require(splits.ndim() == 3 && values.ndim() == 3 && splits.shape(0) == values.shape(0) &&
              0 < splits.shape(1) && splits.shape(1) <= kMostDepth && splits.shape(2) == 3 &&
              values.shape(2) == 1 << splits.shape(1),
          "The trees' splits and leaves differ in size.");
  Trees trees{splits.shape(1), values.shape(1), {}, {values.data(), values.data() + values.size()}};
  for (const std::int32_t* split = splits.data(); split != splits.data() + splits.size(); split += 3) {
    trees.splits.push_back({split[0], split[1], split[2]});
  }
  return trees;
}

Contiguous<std::int32_t> splits_of(const Trees& trees) {
  return Contiguous<std::int32_t>({trees.count(), trees.depth, Index(3)}, &trees.splits.data()->column);
}

Contiguous<float> values_of(const Trees& trees) {
  return Contiguous<float>({trees.count(), trees.outputs, trees.leaves()}, trees.values.data());
}

}  // namespace

void bind_growth(py::module_& module) {
  module.def("bin_columns", &bin_columns, WithoutGil());
  module.def("swap_sensitivity", &swap_sensitivity, WithoutGil());

  py::class_<Trees>(module, "Trees")
      .def(py::init(&make_trees))
      .def_property_readonly("splits", &splits_of)
      .def_property_readonly("values", &values_of)
      .def("scores", &Trees::scores, WithoutGil());
  py::class_<GrowthOptions>(module, "GrowthOptions")
      .def(py::init<Index, float, float, float, float, float, float, Index, Index>(), "depth"_a, "rate"_a,
           "speedup"_a, "l2"_a, "gain_noise"_a, "column_share"_a, "by_gain"_a, "split_rows"_a, "leaf_rows"_a);
  py::class_<StoppingRule>(module, "StoppingRule")
      .def(py::init<Index, Index, Index, double>(), "most_trees"_a, "trees_per_check"_a, "patience"_a,
           "least_gain"_a);
  py::class_<Growth>(module, "Growth")
      .def_readonly("folds", &Growth::folds)
      .def_readonly("losses", &Growth::losses);
  module.def(
      "grow",
      [](const BinsView& bins, const std::vector<bool>& unordered, const FloatsView& targets,
         const FloatsView& weights, Index classes,
         const Eigen::Ref<const Eigen::Matrix<Byte, Eigen::Dynamic, 1>>& folds, Index n_folds,
         const GrowthOptions& options, const StoppingRule& stopping, std::uint64_t seed,
         const Runtime& runtime) {
        return grow(bins, unordered, {targets, weights, classes}, folds, n_folds, options, stopping, seed,
                    runtime);
      },
      WithoutGil());
}

}  // namespace rockelm
