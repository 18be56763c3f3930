#include "features/relevance.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {

Vector swap_sensitivity(const MatrixView& rows, const MatrixView& centres, double gamma,
                        const MatrixView& planes, const Runtime& runtime) {
  require(centres.rows() == rows.rows() && planes.rows() == centres.cols(),
          "The rows, centres and planes differ in size.");
  const Index columns = rows.rows(), stride = padded(centres.cols());
  const Matrix by_column = pad_rows(centres.transpose(), stride), wide_planes = pad_rows(planes, stride);
  Matrix squares = Matrix::Zero(columns, rows.cols());

  runtime.parallel_ranges(rows.cols(), 32, [&](Index first, Index count) {
    Matrix distances(stride, count), nodes(stride, 1), before(planes.cols(), 1), after(planes.cols(), 1);
    const auto score_nodes = [&](Matrix& scores) {
      activate(Activation::exponential, -gamma, nullptr, nodes.data(), stride);
      tile_inner(wide_planes, nodes, scores);
    };
    tile_pairs(Pairing::absolute_difference, by_column, rows.middleCols(first, count), distances);
    for (Index i = first; i < first + count; ++i) {
      nodes = distances.col(i - first);
      score_nodes(before);
      for (Index j = 0; j < columns; ++j) {
        const double own = rows(j, i), other = rows(j, (i + 1) % rows.cols());
        if (own == other) continue;
        const auto c = by_column.col(j).array();
        nodes = (distances.col(i - first).array() - (c - own).abs() + (c - other).abs()).max(0.0);
        score_nodes(after);
        squares(j, i) = (after - before).squaredNorm();
      }
    }
  });
  return squares.rowwise().sum();
}

}  // namespace rockelm
