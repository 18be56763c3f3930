#pragma once

#include "features/layer.hpp"

namespace rockelm {

// The hidden matrix of some rows of a table: kept if it fits `budget_bytes`, and otherwise mapped
// again on every pass. Both give the same columns in the same order. With `single`, a bounded layer's nodes
// are floats, which visitors see widened.
class HiddenRows {
 public:
  // `first` counts within the chosen rows.
  using BlockVisitor = std::function<void(const MatrixView& hidden, Index first)>;
  using TileVisitor = std::function<void(const MatrixView& hidden, Index first, Index chunk)>;

  HiddenRows(const Table& table, const Layer& layer, Indices rows, bool single, double budget_bytes,
             const Runtime& runtime);

  const Layer& layer() const { return layer_; }
  const Runtime& runtime() const { return runtime_; }
  Index count() const { return rows_.size(); }
  bool single() const { return single_; }

  // For a fit that single precision cannot serve. Nothing else may be using the rows meanwhile.
  void use_double_precision();

  // The columns of the chosen rows. Single-threaded.
  Matrix gather(const IndicesView& chosen) const;
  SingleMatrix gather_single(const IndicesView& chosen) const;  // only if single()

  // planes' h for every row.
  Matrix scores(const MatrixView& planes) const;

  // Visits rows [first, first + count) in large blocks, in order, on the caller's thread.
  void for_each_block(Index first, Index count, const BlockVisitor& visit) const;

  // Visits all rows in cache-sized tiles. Chunks run in parallel, each one's tiles in order. Their
  // number does not depend on the threads, so sums kept per chunk are reproducible.
  Index chunks() const;
  void for_each_tile(const TileVisitor& visit) const;

 private:
  void keep_if_room();
  Index chunk_start(Index chunk) const { return count() * chunk / chunks(); }

  // Rows [first, first + hidden.cols()), where no doubles are kept. Single-threaded.
  void load_tile(Index first, MatrixRef hidden) const;

  Table table_;
  const Layer& layer_;
  const Runtime& runtime_;
  Indices rows_;
  bool single_;
  double budget_bytes_;
  Matrix kept_;
  SingleMatrix kept_single_;
};

}  // namespace rockelm
