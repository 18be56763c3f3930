#include "bindings/common.hpp"
#include "uncertain/cones.hpp"
#include "uncertain/gaussian.hpp"

namespace rockelm {

void bind_uncertain(py::module_& module) {
  py::class_<GaussianFit, SolverStatus>(module, "GaussianFit")
      .def_readonly("mean", &GaussianFit::mean)
      .def_readonly("covariance", &GaussianFit::covariance)
      .def_readonly("precision", &GaussianFit::precision)
      .def_readonly("history", &GaussianFit::history);
  module.def(
      "fit_gaussian",
      [](const MatrixView& rows, const VectorView& weights, double prior_weight, double tol, Index max_iter,
         const Runtime& runtime) {
        return fit_gaussian(rows, weights, prior_weight, {tol, max_iter}, runtime);
      },
      WithoutGil());
  module.def("fill_missing", &fill_missing, WithoutGil());

  py::class_<ConeFit, SolverStatus>(module, "ConeFit")
      .def_readonly("plane", &ConeFit::plane)
      .def_readonly("probability", &ConeFit::probability)
      .def_readonly("separation", &ConeFit::separation);
  module.def(
      "fit_cones",
      [](const std::vector<Matrix>& grams, const MatrixView& penalty, const VectorView& probabilities,
         double shrinkage, double tol, Index max_iter, const Runtime& runtime) {
        return fit_cones(grams, penalty, probabilities, shrinkage, {tol, max_iter}, runtime);
      },
      WithoutGil());
}

}  // namespace rockelm
