#include "bindings/common.hpp"
#include "ridge/pursuit.hpp"
#include "ridge/solve.hpp"
#include "ridge/sparse.hpp"
#include "ridge/tune.hpp"

namespace rockelm {

void bind_ridge(py::module_& module) {
  module.def(
      "solve_ridge",
      [](const MatrixView& gram, const MatrixView& cross, const MatrixView& penalty, double ridge,
         const Runtime& runtime) { return solve_ridge(gram, cross, penalty, ridge, runtime).planes; },
      WithoutGil());

  py::class_<TunedRidge>(module, "TunedRidge")
      .def_readonly("ridge", &TunedRidge::ridge)
      .def_readonly("planes", &TunedRidge::planes)
      .def_readonly("held_out", &TunedRidge::held_out)
      .def_readonly("error", &TunedRidge::error);
  module.def("tune_ridge", &tune_ridge, WithoutGil());

  module.def("pursue_columns", &pursue_columns, WithoutGil());

  py::class_<SparseRidgeFit, SolverStatus>(module, "SparseRidgeFit")
      .def_readonly("coef", &SparseRidgeFit::coef)
      .def_readonly("held_out", &SparseRidgeFit::held_out);
  module.def(
      "sparse_ridge",
      [](const Table& table, const MatrixView& targets, const VectorView& weights, const IndicesView& folds,
         double ridge, const Eigen::Ref<const FoldCoefficients>& start, double tol, Index max_iter,
         const Runtime& runtime) {
        return sparse_ridge({table, targets, weights, folds, ridge}, start, {tol, max_iter}, runtime);
      },
      WithoutGil());
}

}  // namespace rockelm
