#pragma once

#include <pybind11/eigen.h>
#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include "bindings/aligned.hpp"
#include "features/table.hpp"
#include "linalg/runtime.hpp"

namespace rockelm {

namespace py = pybind11;
using namespace py::literals;

using WithoutGil = py::call_guard<py::gil_scoped_release>;

// A view of a two-dimensional NumPy array or a SciPy CSR matrix, which the caller keeps alive.
Table as_table(py::handle source);

void bind_runtime(py::module_& module);
void bind_features(py::module_& module);
void bind_rows(py::module_& module);
void bind_ridge(py::module_& module);
void bind_boosting(py::module_& module);
void bind_generation(py::module_& module);
void bind_serving(py::module_& module);
void bind_twin(py::module_& module);
void bind_kernel(py::module_& module);
void bind_uncertain(py::module_& module);

}  // namespace rockelm

template <>
struct pybind11::detail::type_caster<rockelm::Table> {
  PYBIND11_TYPE_CASTER(rockelm::Table, const_name("Table"));

  bool load(handle source, bool) {
    value = rockelm::as_table(source);
    return true;
  }
};
