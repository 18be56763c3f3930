#include "bindings/common.hpp"
#include "features/key_index.hpp"
#include "features/layer.hpp"
#include "features/relevance.hpp"
#include "features/statistics.hpp"
#include "features/whitening.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/gram.hpp"

namespace rockelm {
namespace {

Matrix map_all(const Layer& layer, const Table& table, const Runtime& runtime) {
  require_memory(8.0 * double(layer.stride()) * double(table.rows), "The hidden matrix",
                 "Map fewer rows at a time.");
  Matrix hidden = large_matrix(layer.stride(), table.rows);
  layer.map(table, all_indices(table.rows), hidden, runtime);
  return hidden;
}

}  // namespace

void bind_features(py::module_& module) {
  module.def("weighted_quantiles", &weighted_quantiles, WithoutGil());
  module.def("hash_rows", &hash_rows, WithoutGil());
  module.def("independent_columns", &independent_columns, WithoutGil());
  module.def("weighted_gram", &weighted_gram, WithoutGil());
  module.def("whitening", &whitening, WithoutGil());
  module.def("rbf_gradients", &rbf_gradients, WithoutGil());
  module.def("symmetric_power", &symmetric_power, WithoutGil());

  py::class_<KeyIndex>(module, "KeyIndex")
      .def(py::init<const Eigen::Ref<const Hashes>&>(), WithoutGil())
      .def("find", &KeyIndex::find, WithoutGil());

  py::class_<Scaling>(module, "Scaling")
      .def(py::init<Vector, Vector, bool, Matrix, const MatrixView&>())
      .def("apply", py::overload_cast<const Table&, const Runtime&>(&Scaling::apply, py::const_),
           WithoutGil());

  py::class_<Layer>(module, "Layer")
      .def(py::init(&make_layer))
      .def("map", &map_all, WithoutGil())
      .def("scores", &Layer::scores, WithoutGil());
}

}  // namespace rockelm
