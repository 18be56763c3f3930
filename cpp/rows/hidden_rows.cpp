#include "rows/hidden_rows.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {

HiddenRows::HiddenRows(const Table& table, const Layer& layer, Indices rows, double budget_bytes,
                       const Runtime& runtime)
    : table_(table), layer_(layer), runtime_(runtime), rows_(std::move(rows)) {
  if (8.0 * double(layer.stride()) * double(count()) > budget_bytes) return;
  kept_ = large_matrix(layer.stride(), count());
  layer.map(table, rows_, kept_, runtime);
}

Matrix HiddenRows::gather(const IndicesView& chosen) const {
  if (kept_.size() > 0) return columns_of(kept_, chosen);
  Matrix hidden(layer_.stride(), chosen.size());
  const Index tile = tile_columns(layer_.stride());
  for (Index first = 0; first < chosen.size(); first += tile) {
    const Index length = std::min(tile, chosen.size() - first);
    layer_.map_tile(table_, Indices(rows_(chosen.segment(first, length))), hidden.middleCols(first, length));
  }
  return hidden;
}

Matrix HiddenRows::scores(const MatrixView& planes) const {
  require(planes.rows() == layer_.size(), "The planes and the layer differ in their number of nodes.");
  const Matrix wide_planes = pad_rows(planes, layer_.stride());
  Matrix result(planes.cols(), count());
  for_each_tile([&](const MatrixView& hidden, Index first, Index) {
    tile_inner(wide_planes, hidden, result.middleCols(first, hidden.cols()));
  });
  return result;
}

void HiddenRows::for_each_block(Index first, Index count, const BlockVisitor& visit) const {
  const double bytes = std::min(runtime_.memory_bytes() / 2, 64e6);
  const Index block = std::max<Index>(64, Index(bytes) / (8 * layer_.stride()));
  Matrix mapped = large_matrix(layer_.stride(), kept_.size() > 0 ? 0 : std::min(block, count));
  for (Index start = first; start < first + count; start += block) {
    runtime_.check();
    const Index length = std::min(block, first + count - start);
    if (kept_.size() > 0) {
      visit(kept_.middleCols(start, length), start);
    } else {
      layer_.map(table_, rows_.segment(start, length), mapped.leftCols(length), runtime_);
      visit(mapped.leftCols(length), start);
    }
  }
}

Index HiddenRows::chunks() const { return std::clamp<Index>(count() * layer_.stride() / 200'000, 1, 64); }

void HiddenRows::for_each_tile(const TileVisitor& visit) const {
  const Index tile = tile_columns(layer_.stride());
  runtime_.parallel_for(chunks(), [&](Index chunk) {
    Matrix mapped(layer_.stride(), kept_.size() > 0 ? 0 : tile);
    const Index end = count() * (chunk + 1) / chunks();
    for (Index first = count() * chunk / chunks(); first < end; first += tile) {
      runtime_.check();
      const Index length = std::min(tile, end - first);
      if (kept_.size() > 0) {
        visit(kept_.middleCols(first, length), first, chunk);
      } else {
        layer_.map_tile(table_, rows_.segment(first, length), mapped.leftCols(length));
        visit(mapped.leftCols(length), first, chunk);
      }
    }
  });
}

}  // namespace rockelm
