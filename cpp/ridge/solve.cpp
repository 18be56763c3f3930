#include "ridge/solve.hpp"

namespace rockelm {

RidgeSolution solve_ridge(Matrix gram, const MatrixView& cross, const MatrixView& penalty, double ridge,
                          const Runtime& runtime) {
  const Index nodes = penalty.rows();
  require(penalty.cols() == nodes && gram.rows() == nodes + 1 && gram.cols() == nodes + 1 &&
              cross.rows() == nodes + 1,
          "The moments and the penalty differ in their number of nodes.");
  require(ridge >= 0 && std::isfinite(ridge), "The ridge must be finite and not negative.");
  gram.topLeftCorner(nodes, nodes).triangularView<Eigen::Lower>() += ridge * penalty;
  Cholesky factor(gram, runtime);
  Matrix planes = factor.solve_columns(cross);
  return {std::move(factor), std::move(planes)};
}

}  // namespace rockelm
