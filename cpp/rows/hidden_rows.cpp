#include "rows/hidden_rows.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

template <class Hidden>
void copy_columns(const Hidden& kept, const IndicesView& chosen, Hidden& out) {
  for (Index k = 0; k < chosen.size(); ++k) std::copy_n(&kept(0, chosen[k]), kept.rows(), &out(0, k));
}

}  // namespace

HiddenRows::HiddenRows(const Table& table, const Layer& layer, Indices rows, bool single, double budget_bytes,
                       const Runtime& runtime)
    : table_(table),
      layer_(layer),
      runtime_(runtime),
      rows_(std::move(rows)),
      single_(single && layer.bounded()),
      budget_bytes_(budget_bytes) {
  keep_if_room();
}

void HiddenRows::keep_if_room() {
  const double row_bytes = single_ ? 4.0 * double(layer_.single_stride()) : 8.0 * double(layer_.stride());
  if (row_bytes * double(count()) > budget_bytes_) return;
  if (!single_) {
    Matrix hidden = large_matrix(layer_.stride(), count());
    layer_.map(table_, rows_, hidden, runtime_);
    kept_ = std::move(hidden);
    return;
  }
  kept_single_ = large_single_matrix(layer_.single_stride(), count());
  const Index tile = tile_columns(layer_.stride());
  runtime_.parallel_for(chunks(), [&](Index chunk) {
    for (Index first = chunk_start(chunk), end = chunk_start(chunk + 1); first < end; first += tile) {
      runtime_.check();
      const Index length = std::min(tile, end - first);
      layer_.map_single_tile(table_, rows_.segment(first, length), kept_single_.middleCols(first, length));
    }
  });
}

void HiddenRows::use_double_precision() {
  if (!single_) return;
  single_ = false;
  kept_single_.resize(0, 0);
  keep_if_room();
}

SingleMatrix HiddenRows::gather_single(const IndicesView& chosen) const {
  SingleMatrix hidden(layer_.single_stride(), chosen.size());
  if (kept_single_.size() > 0) {
    copy_columns(kept_single_, chosen, hidden);
  } else {
    layer_.map_single_tile(table_, Indices(rows_(chosen)), hidden);
  }
  return hidden;
}

Matrix HiddenRows::gather(const IndicesView& chosen) const {
  Matrix hidden(layer_.stride(), chosen.size());
  if (single_) {
    widen_columns(gather_single(chosen), hidden);
  } else if (kept_.size() > 0) {
    copy_columns(kept_, chosen, hidden);
  } else {
    layer_.map_tile(table_, Indices(rows_(chosen)), hidden);
  }
  return hidden;
}

void HiddenRows::load_tile(Index first, MatrixRef hidden) const {
  const Index length = hidden.cols();
  if (!single_) return layer_.map_tile(table_, rows_.segment(first, length), hidden);
  if (kept_single_.size() > 0) return widen_columns(kept_single_.middleCols(first, length), hidden);
  widen_columns(gather_single(Indices::LinSpaced(length, first, first + length - 1)), hidden);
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
      runtime_.parallel_ranges(length, tile_columns(layer_.stride()), [&](Index offset, Index rows) {
        load_tile(start + offset, mapped.middleCols(offset, rows));
      });
      visit(mapped.leftCols(length), start);
    }
  }
}

Index HiddenRows::chunks() const { return std::clamp<Index>(count() * layer_.stride() / 200'000, 1, 64); }

void HiddenRows::for_each_tile(const TileVisitor& visit) const {
  const Index tile = tile_columns(layer_.stride());
  runtime_.parallel_for(chunks(), [&](Index chunk) {
    Matrix mapped(layer_.stride(), kept_.size() > 0 ? 0 : tile);
    for (Index first = chunk_start(chunk), end = chunk_start(chunk + 1); first < end; first += tile) {
      runtime_.check();
      const Index length = std::min(tile, end - first);
      if (kept_.size() > 0) {
        visit(kept_.middleCols(first, length), first, chunk);
      } else {
        load_tile(first, mapped.leftCols(length));
        visit(mapped.leftCols(length), first, chunk);
      }
    }
  });
}

}  // namespace rockelm
