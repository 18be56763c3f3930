#include "bindings/common.hpp"

PYBIND11_MODULE(_core, module) {
  module.doc() =
      "The C++ core. A matrix has one column per data row, so Python passes and receives transposes.";
  rockelm::bind_runtime(module);
  rockelm::bind_features(module);
  rockelm::bind_rows(module);
  rockelm::bind_ridge(module);
  rockelm::bind_boosting(module);
  rockelm::bind_generation(module);
  rockelm::bind_serving(module);
  rockelm::bind_twin(module);
  rockelm::bind_kernel(module);
  rockelm::bind_uncertain(module);
}
