#pragma once

#include "linalg/runtime.hpp"

namespace rockelm {

// For f(z) = planes' exp(-gamma |z - c|_1) over the centres c, and for each column: the sum over rows
// of the squared change in f when the row takes that one cell from the next row.
Vector swap_sensitivity(const MatrixView& rows, const MatrixView& centres, double gamma,
                        const MatrixView& planes, const Runtime& runtime);

}  // namespace rockelm
