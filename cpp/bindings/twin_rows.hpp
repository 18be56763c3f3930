// The two kinds of row source that Python can hand to a solver.
#pragma once

#include "bindings/common.hpp"
#include "twin/local_rows.hpp"

namespace rockelm {

// LocalRows together with the view that it refers to.
struct BoundRows {
  Table table;
  LocalRows rows;

  BoundRows(const Table& source, const Layer& layer, const IndicesView& labels, const VectorView& weights,
            const Objective& objective, bool keep, const Runtime& runtime)
      : table(source),
        rows(table, layer, labels, weights, objective, keep ? runtime.memory_bytes() : 0, runtime) {}
};

// Rows that Python holds, in blocks or on other machines, behind the methods of the bound LocalRows.
class PythonRows : public Reductions {
 public:
  explicit PythonRows(py::handle source) : source_(source) {}

  std::vector<Matrix> class_grams() override {
    py::gil_scoped_acquire gil;
    return source_.attr("class_grams")().cast<std::vector<Matrix>>();
  }

  Evaluation evaluate(const Planes& planes) override {
    py::gil_scoped_acquire gil;
    const py::object sums = source_.attr("evaluate")(planes.coefficients, planes.classes, planes.own_means);
    auto [value, gradient, capped] = sums.cast<std::tuple<Vector, Matrix, Vector>>();
    return {value, gradient, capped};
  }

  std::vector<Matrix> reweighting(const Planes& planes) override {
    py::gil_scoped_acquire gil;
    const py::object sums =
        source_.attr("reweighting")(planes.coefficients, planes.classes, planes.own_means);
    return sums.cast<std::vector<Matrix>>();
  }

 private:
  py::handle source_;
};

// Either kind, behind the seam. Build it while holding the GIL.
struct RowSource {
  PythonRows remote;
  LocalRows* local;

  explicit RowSource(py::handle source)
      : remote(source),
        local(py::isinstance<BoundRows>(source) ? &source.cast<BoundRows&>().rows : nullptr) {}

  Reductions& reductions() { return local ? static_cast<Reductions&>(*local) : remote; }
};

}  // namespace rockelm
