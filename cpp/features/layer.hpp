#pragma once

#include <memory>
#include <string>

#include "features/scaling.hpp"
#include "linalg/singles.hpp"

namespace rockelm {

// A hidden layer, scaling included. It maps a row to a column of `stride()` numbers: its nodes, a
// one for the intercept, and zeros.
class Layer {
 public:
  Layer(Scaling scaling, Index nodes) : scaling_(std::move(scaling)), nodes_(nodes) {}
  virtual ~Layer() = default;

  Index nodes() const { return nodes_; }
  Index size() const { return nodes_ + 1; }  // the length of a plane
  Index stride() const { return padded(size()); }

  // Single-threaded, for about tile_columns(stride()) rows.
  void map_tile(const Table& table, const IndicesView& rows, MatrixRef hidden) const;
  void map(const Table& table, const IndicesView& rows, MatrixRef hidden, const Runtime& runtime) const;

  // True if every node lies in [-1, 1]. Only such a layer is mapped in single precision.
  virtual bool bounded() const { return false; }
  Index single_stride() const { return 16 * ceil_div(stride(), 16); }
  void map_single_tile(const Table& table, const IndicesView& rows, SingleRef hidden) const;

  // planes' h(x) for every row, without holding the hidden matrix. `planes` has size() rows.
  Matrix scores(const Table& table, const MatrixView& planes, const Runtime& runtime) const;

 protected:
  // Fills the first nodes() rows of `hidden`, and may write anything below them.
  virtual void map_nodes(const Table& table, const IndicesView& rows, MatrixRef hidden) const = 0;
  virtual void map_single_nodes(const Table& table, const IndicesView& rows, SingleRef hidden) const;

  Scaling scaling_;

 private:
  Index nodes_;
};

// `vectors` has one row per node, in scaled coordinates.
//   rbf, laplace              exp(-gamma |z - c|), in the squared L2 and the L1 norm; c may be sparse
//   rbf_distance, ...         the distances |z - c| alone
//   sigmoid, tanh, relu       G(z.w + bias)
//   projection                z.w
//   linear                    z; no vectors
//   step                      z.w > bias, where each w has one entry
std::unique_ptr<Layer> make_layer(const std::string& kind, Scaling scaling, const Table& vectors,
                                  const VectorView& biases, double gamma);

}  // namespace rockelm
