#include "twin/local_rows.hpp"

#include "linalg/gram.hpp"
#include "linalg/tiles.hpp"
#include "rows/moments.hpp"

namespace rockelm {

// What a tile of rows adds to each plane's J. The matrices are planes by rows.
struct LocalRows::TileTerms {
  Vector value, capped_weight;
  Matrix slope;        // dJ/df
  Matrix reweighting;  // the factor of h h' in Reductions::reweighting
};

LocalRows::LocalRows(const Table& table, const Layer& layer, const IndicesView& labels,
                     const VectorView& weights, const Objective& objective, double budget_bytes,
                     const Runtime& runtime)
    : objective_(objective),
      runtime_(runtime),
      hidden_(table, layer, sort_by_class(labels, weights),
              table.reader == &Table::read<float> && !objective.loss.hinge_cap, budget_bytes, runtime) {}

Indices LocalRows::sort_by_class(const IndicesView& labels, const VectorView& weights) {
  const Index classes = Index(objective_.classes.size());
  starts_ = Indices::Zero(classes + 1);
  for (Index i = 0; i < labels.size(); ++i) {
    if (weights[i] <= 0) continue;
    require(0 <= labels[i] && labels[i] < classes, "A label is not one of the classes.");
    ++starts_[labels[i] + 1];
  }
  for (Index k = 0; k < classes; ++k) starts_[k + 1] += starts_[k];
  Indices rows(starts_[classes]), next = starts_;
  for (Index i = 0; i < labels.size(); ++i) {
    if (weights[i] > 0) rows[next[labels[i]]++] = i;
  }
  weights_ = weights(rows);
  return rows;
}

std::vector<Matrix> LocalRows::class_grams() {
  const Index size = hidden_.layer().size();
  std::vector<Matrix> grams;
  for (Index k = 0; k + 1 < starts_.size(); ++k) {
    if (hidden_.single()) {
      const Indices members = Indices::LinSpaced(starts_[k + 1] - starts_[k], starts_[k], starts_[k + 1] - 1);
      grams.push_back(
          sum_moments(hidden_, members, Matrix(0, hidden_.count()), weights_, runtime_).safe_gram());
      continue;
    }
    Matrix& gram = grams.emplace_back(Matrix::Zero(size, size));
    hidden_.for_each_block(
        starts_[k], starts_[k + 1] - starts_[k], [&](const MatrixView& hidden, Index first) {
          add_weighted_gram(hidden.topRows(size), weights_.segment(first, hidden.cols()), gram, runtime_);
        });
  }
  return grams;
}

LocalRows::TileTerms LocalRows::tile_terms(const Planes& planes, const MatrixView& wide_planes,
                                           const MatrixView& hidden, Index first) const {
  const Index count = planes.classes.size(), rows = hidden.cols();
  Matrix f(count, rows);
  tile_inner(wide_planes, hidden, f);
  const Matrix u = f.array() + 1;
  std::vector<LossPoint> losses(u.size());
  objective_.loss.evaluate(u.data(), u.size(), losses.data());

  TileTerms terms{Vector::Zero(count), Vector::Zero(count), Matrix(count, rows), Matrix(count, rows)};
  for (Index k = 0; k < count; ++k) {
    const Index label = planes.classes[k];
    const auto& [C, fisher, metric] = objective_.classes[label];
    for (Index i = 0; i < rows; ++i) {
      const double s = weights_[first + i];
      if (starts_[label] <= first + i && first + i < starts_[label + 1]) {
        const auto [value, weight, capped] = metric(f(k, i));
        const double deviation = f(k, i) - planes.own_means[k];
        terms.value[k] += s / 2 * (value + fisher * deviation * deviation);
        terms.capped_weight[k] += capped * s;
        terms.slope(k, i) = s * (weight * f(k, i) + fisher * deviation);
        terms.reweighting(k, i) = s * (weight - 1);
      } else {
        const LossPoint& loss = losses[i * count + k];
        terms.value[k] += C * s / 2 * loss.value;
        terms.slope(k, i) = C * s / 2 * loss.slope;
        terms.reweighting(k, i) = C * s * (loss.curvature - 1);
      }
    }
  }
  return terms;
}

Evaluation LocalRows::evaluate(const Planes& planes) {
  const Layer& layer = hidden_.layer();
  const Index count = planes.classes.size();
  const Matrix wide_planes = pad_rows(planes.coefficients, layer.stride());
  Evaluation total{Vector::Zero(count), Matrix::Zero(layer.stride(), count), Vector::Zero(count)};
  std::vector<Evaluation> sums(hidden_.chunks(), total);
  hidden_.for_each_tile([&](const MatrixView& hidden, Index first, Index chunk) {
    const TileTerms terms = tile_terms(planes, wide_planes, hidden, first);
    sums[chunk].value += terms.value;
    sums[chunk].capped_weight += terms.capped_weight;
    tile_add_outer(hidden, terms.slope, sums[chunk].gradient);
  });
  for (const Evaluation& sum : sums) {
    total.value += sum.value;
    total.gradient += sum.gradient;
    total.capped_weight += sum.capped_weight;
  }
  total.gradient.conservativeResize(layer.size(), count);
  return total;
}

std::vector<Matrix> LocalRows::reweighting(const Planes& planes) {
  const Layer& layer = hidden_.layer();
  const Matrix wide_planes = pad_rows(planes.coefficients, layer.stride());
  std::vector<Matrix> changes(planes.classes.size(), Matrix::Zero(layer.size(), layer.size()));
  hidden_.for_each_block(0, hidden_.count(), [&](const MatrixView& hidden, Index first) {
    const Matrix factors = tile_terms(planes, wide_planes, hidden, first).reweighting.transpose();
    for (Index k = 0; k < factors.cols(); ++k) {
      add_weighted_gram(hidden.topRows(layer.size()), factors.col(k), changes[k], runtime_);
    }
  });
  return changes;
}

}  // namespace rockelm
