#include "bindings/common.hpp"
#include "kernel/density.hpp"
#include "kernel/smo.hpp"

namespace rockelm {

void bind_kernel(py::module_& module) {
  py::class_<SmoResult, SolverStatus>(module, "SmoResult")
      .def_readonly("a", &SmoResult::a)
      .def_readonly("quadratic", &SmoResult::quadratic)
      .def_readonly("thresholds", &SmoResult::thresholds);
  module.def(
      "solve_smo",
      [](const MatrixView& points, double gamma, const Vector& q, const Vector& lower, const Vector& upper,
         const Indices& groups, const Vector& start, double tol, Index max_iter, const Runtime& runtime) {
        return solve_smo({{gamma}, points, q, lower, upper, groups}, start, {tol, max_iter}, runtime);
      },
      WithoutGil());
  module.def(
      "local_density",
      [](const MatrixView& points, double gamma, Index neighbours, const Runtime& runtime) {
        return local_density({gamma}, points, neighbours, runtime);
      },
      WithoutGil());
}

}  // namespace rockelm
