#include <map>
#include <mutex>

#include "features/layer.hpp"
#include "features/single_kernel.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

// A node is activation(factor * pairing(z, vector) + bias).
struct NodeFormula {
  Pairing pairing;
  Activation activation;
  double factor;

  bool bounded() const { return activation != Activation::identity && activation != Activation::relu; }
};

class DenseLayer : public Layer {
 public:
  DenseLayer(Scaling scaling, const Table& vectors, const VectorView& biases, NodeFormula formula)
      : Layer(std::move(scaling), vectors.rows),
        vectors_(Matrix::Zero(stride(), vectors.columns)),
        biases_(pad_rows(biases, stride())),
        formula_(formula) {
    for (Index node = 0; node < nodes(); ++node) {
      vectors.for_each_entry(node, [&](Index column, double value) { vectors_(node, column) = value; });
    }
  }

  bool bounded() const override { return formula_.bounded(); }

 private:
  void map_nodes(const Table& table, const IndicesView& rows, MatrixRef hidden) const override {
    tile_pairs(formula_.pairing, vectors_, scaling_.apply(table, rows), hidden);
    for (Index i = 0; i < rows.size(); ++i) {
      activate(formula_.activation, formula_.factor, biases_.data(), hidden.col(i).data(), stride());
    }
  }

  void map_single_nodes(const Table& table, const IndicesView& rows, SingleRef hidden) const override {
    std::call_once(prepared_, [&] {
      if (formula_.activation != Activation::exponential || !biases_.isZero(0)) return;
      kernel_ = SingleKernel::if_accurate(formula_.pairing, vectors_.topRows(nodes()), -formula_.factor);
    });
    if (!kernel_) return Layer::map_single_nodes(table, rows, hidden);
    kernel_->evaluate(scaling_.apply(table, rows), hidden);
  }

  Matrix vectors_;
  Vector biases_;
  NodeFormula formula_;
  mutable std::once_flag prepared_;  // most layers are never mapped in single precision
  mutable std::optional<SingleKernel> kernel_;
};

// Distances to sparse centres, as |z| + |c| less what the columns that both fill count twice.
class SparseLayer : public Layer {
 public:
  SparseLayer(Scaling scaling, const Table& centres, NodeFormula formula)
      : Layer(std::move(scaling), centres.rows),
        by_column_(centres.columns),
        norms_(Vector::Zero(stride())),
        formula_(formula) {
    require(scaling_.keeps_zeros(), "Sparse centres need a scaling that keeps zeros.");
    for (Index node = 0; node < nodes(); ++node) {
      centres.for_each_entry(node, [&](Index column, double value) {
        by_column_[column].push_back({node, value});
        norms_[node] += norm(value);
      });
    }
  }

  bool bounded() const override { return formula_.bounded(); }

 private:
  struct Entry {
    Index node;
    double value;
  };

  double norm(double x) const {
    return formula_.pairing == Pairing::squared_difference ? x * x : std::abs(x);
  }

  void map_nodes(const Table& table, const IndicesView& rows, MatrixRef hidden) const override {
    for (Index i = 0; i < rows.size(); ++i) {
      auto distances = hidden.col(i);
      distances = norms_;
      double row_norm = 0;
      table.for_each_entry(rows[i], [&](Index column, double x) {
        const double z = scaling_.scale_entry(column, x);
        row_norm += norm(z);
        for (const auto& [node, c] : by_column_[column]) distances[node] += norm(z - c) - norm(z) - norm(c);
      });
      distances = (distances.array() + row_norm).max(0.0);
      activate(formula_.activation, formula_.factor, nullptr, distances.data(), stride());
    }
  }

  std::vector<std::vector<Entry>> by_column_;
  Vector norms_;
  NodeFormula formula_;
};

class LinearLayer : public Layer {
 public:
  explicit LinearLayer(const Scaling& scaling) : Layer(scaling, scaling.columns()) {}

 private:
  void map_nodes(const Table& table, const IndicesView& rows, MatrixRef hidden) const override {
    hidden.topRows(nodes()) = scaling_.apply(table, rows);
  }
};

class StepLayer : public Layer {
 public:
  StepLayer(Scaling scaling, const Table& selectors, const VectorView& thresholds)
      : Layer(std::move(scaling), selectors.rows), columns_(Indices::Zero(nodes())), thresholds_(thresholds) {
    require(thresholds.size() == nodes(), "Each step node needs a threshold.");
    for (Index node = 0; node < nodes(); ++node) {
      selectors.for_each_entry(node, [&](Index column, double) { columns_[node] = column; });
    }
  }

  bool bounded() const override { return true; }

 private:
  void map_nodes(const Table& table, const IndicesView& rows, MatrixRef hidden) const override {
    const Matrix scaled = scaling_.apply(table, rows);
    for (Index i = 0; i < rows.size(); ++i) {
      for (Index node = 0; node < nodes(); ++node)
        hidden(node, i) = scaled(columns_[node], i) > thresholds_[node];
    }
  }

  Indices columns_;
  Vector thresholds_;
};

}  // namespace

std::unique_ptr<Layer> make_layer(const std::string& kind, Scaling scaling, const Table& vectors,
                                  const VectorView& biases, double gamma) {
  require(vectors.columns == scaling.columns() && (biases.size() == 0 || biases.size() == vectors.rows),
          "The parts of a layer differ in size.");
  if (kind == "linear") return std::make_unique<LinearLayer>(scaling);
  if (kind == "step") return std::make_unique<StepLayer>(std::move(scaling), vectors, biases);
  const std::map<std::string, NodeFormula> formulas = {
      {"rbf", {Pairing::squared_difference, Activation::exponential, -gamma}},
      {"rbf_distance", {Pairing::squared_difference, Activation::identity, 1}},
      {"laplace", {Pairing::absolute_difference, Activation::exponential, -gamma}},
      {"laplace_distance", {Pairing::absolute_difference, Activation::identity, 1}},
      {"sigmoid", {Pairing::product, Activation::sigmoid, 1}},
      {"tanh", {Pairing::product, Activation::tanh, 1}},
      {"relu", {Pairing::product, Activation::relu, 1}},
      {"projection", {Pairing::product, Activation::identity, 1}},
  };
  require(formulas.count(kind), "Unknown kind of hidden layer.");
  const NodeFormula formula = formulas.at(kind);
  if (vectors.sparse() && formula.pairing != Pairing::product) {
    return std::make_unique<SparseLayer>(std::move(scaling), vectors, formula);
  }
  return std::make_unique<DenseLayer>(std::move(scaling), vectors, biases, formula);
}

}  // namespace rockelm
