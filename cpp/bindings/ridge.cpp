#include "bindings/common.hpp"
#include "ridge/solve.hpp"
#include "ridge/tune.hpp"

namespace rockelm {

void bind_ridge(py::module_& module) {
  module.def(
      "solve_ridge",
      [](const MatrixView& gram, const MatrixView& cross, const MatrixView& penalty, double ridge,
         const Runtime& runtime) { return solve_ridge(gram, cross, penalty, ridge, runtime).planes; },
      WithoutGil());

  py::class_<TunedRidge>(module, "RidgeFit2")
      .def_readonly("ridge", &TunedRidge::ridge)
      .def_readonly("planes", &TunedRidge::planes)
      .def_readonly("held_out", &TunedRidge::held_out)
      .def_readonly("error", &TunedRidge::error);
  module.def("tune_ridge2", &tune_ridge, WithoutGil());
}

}  // namespace rockelm
