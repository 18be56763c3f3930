#include "bindings/common.hpp"

namespace rockelm {

void bind_growth(py::module_&) {}

}  // namespace rockelm
