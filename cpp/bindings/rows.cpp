#include "bindings/common.hpp"
#include "rows/moments.hpp"

namespace rockelm {
namespace {

std::unique_ptr<HiddenRows> make_hidden_rows(const Table& table, const Layer& layer, bool single, bool keep,
                                             const Runtime& runtime) {
  py::gil_scoped_release release;
  return std::make_unique<HiddenRows>(table, layer, all_indices(table.rows), single,
                                      keep ? runtime.memory_bytes() : 0, runtime);
}

std::pair<Matrix, Matrix> all_moments(const HiddenRows& rows, const MatrixView& targets,
                                      const VectorView& weights) {
  require_targets(rows.count(), targets, weights);
  Moments sums = sum_moments(rows, all_indices(rows.count()), targets, weights, rows.runtime());
  return {sums.safe_gram(), std::move(sums.cross)};
}

Matrix gram_alone(const HiddenRows& rows, const VectorView& weights) {
  return all_moments(rows, Matrix(0, rows.count()), weights).first;
}

}  // namespace

void bind_rows(py::module_& module) {
  py::class_<HiddenRows>(module, "HiddenRows")
      .def(py::init(&make_hidden_rows), "X"_a, "layer"_a, "single"_a, "keep"_a, "runtime"_a,
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 6>())
      .def_property_readonly("single", &HiddenRows::single)
      .def("gram", &gram_alone, WithoutGil())
      .def("moments", &all_moments, WithoutGil())
      .def("scores", &HiddenRows::scores, WithoutGil());
}

}  // namespace rockelm
