#include "twin/ridge_path.hpp"

#include "bindings/twin_rows.hpp"

namespace rockelm {
namespace {

JudgedFit tune(py::handle source, const MatrixView& penalty, const Layer& layer, const Table& table,
               const IndicesView& labels, const VectorView& weights, const MatrixView& removed, double ridge,
               double step, const Runtime& runtime) {
  RowSource rows(source);
  py::gil_scoped_release release;
  const HiddenRows judges(table, layer, all_indices(table.rows), runtime.memory_bytes() / 2, runtime);
  return tune_ridge(rows.reductions(), penalty, {judges, labels, weights, removed}, ridge, step, runtime);
}

Matrix leave_out(const JudgedFit& judged, const Layer& layer, const Table& table, const MatrixView& removed,
                 const Runtime& runtime) {
  return judged.fit.leave_out(HiddenRows(table, layer, all_indices(table.rows), 0, runtime), removed);
}

}  // namespace

void bind_ridge_path(py::module_& module) {
  py::class_<JudgedFit>(module, "JudgedFit")
      .def_property_readonly("ridge", [](const JudgedFit& self) { return self.fit.ridge(); })
      .def_property_readonly("planes", [](const JudgedFit& self) -> Matrix { return self.fit.planes(); })
      .def_readonly("scores", &JudgedFit::scores)
      .def_readonly("error", &JudgedFit::error)
      .def("leave_out", &leave_out, WithoutGil());
  module.def("tune_ridge", &tune);
}

}  // namespace rockelm
