#include "features/layer.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {

void Layer::map_tile(const Table& table, const IndicesView& rows, MatrixRef hidden) const {
  require(table.columns == scaling_.columns(), "The table and the layer differ in their number of columns.");
  map_nodes(table, rows, hidden);
  hidden.row(nodes()).setOnes();
  hidden.bottomRows(stride() - size()).setZero();
}

void Layer::map_single_tile(const Table& table, const IndicesView& rows, SingleRef hidden) const {
  require(table.columns == scaling_.columns(), "The table and the layer differ in their number of columns.");
  map_single_nodes(table, rows, hidden);
  hidden.row(nodes()).setOnes();
  hidden.bottomRows(single_stride() - size()).setZero();
}

void Layer::map_single_nodes(const Table& table, const IndicesView& rows, SingleRef hidden) const {
  Matrix exact(stride(), rows.size());
  map_tile(table, rows, exact);
  narrow_columns(exact, hidden);
}

void Layer::map(const Table& table, const IndicesView& rows, MatrixRef hidden, const Runtime& runtime) const {
  const Index tile = tile_columns(stride());
  // Runs of tiles, so that two threads seldom fault in the same huge page.
  const Index run = tile * std::clamp<Index>(rows.size() / (tile * 8 * runtime.threads()), 1, 32);
  runtime.parallel_ranges(rows.size(), run, [&](Index start, Index length) {
    for (Index first = start; first < start + length; first += tile) {
      runtime.check();
      const Index count = std::min(tile, start + length - first);
      map_tile(table, rows.segment(first, count), hidden.middleCols(first, count));
    }
  });
}

Matrix Layer::scores(const Table& table, const MatrixView& planes, const Runtime& runtime) const {
  require(planes.rows() == size(), "The planes and the layer differ in their number of nodes.");
  const Matrix wide_planes = pad_rows(planes, stride());
  const Index tile = tile_columns(stride());
  Matrix scores(planes.cols(), table.rows);
  runtime.parallel_ranges(table.rows, 8 * tile, [&](Index start, Index length) {
    Matrix hidden(stride(), std::min(tile, length));
    for (Index first = start; first < start + length; first += tile) {
      const Index count = std::min(tile, start + length - first);
      map_tile(table, Indices::LinSpaced(count, first, first + count - 1), hidden.leftCols(count));
      tile_inner(wide_planes, hidden.leftCols(count), scores.middleCols(first, count));
    }
  });
  return scores;
}

}  // namespace rockelm
