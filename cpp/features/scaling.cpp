#include "features/scaling.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

constexpr double kLargest = 1e100;

double clamp(double z) { return z > kLargest ? kLargest : z < -kLargest ? -kLargest : z; }

// For each knot, the middle of the places that its value takes among its column's ascending knots.
Matrix middle_places(const Matrix& knots) {
  Matrix places(knots.rows(), knots.cols());
  for (Index j = 0; j < knots.cols(); ++j) {
    for (Index first = 0, end = 1; first < knots.rows(); first = end++) {
      while (end < knots.rows() && knots(end, j) == knots(first, j)) ++end;
      for (Index k = first; k < end; ++k) places(k, j) = 0.5 * double(first + end - 1);
    }
  }
  return places;
}

// Replaces each of `values` by its position: linear between knots, and the middle of any that equal it.
// The binary searches advance together, so that none waits for its own last comparison.
template <int kCount>
void to_positions(const double* knots, const double* places, Index count, double* values, Index step) {
  Index base[kCount] = {};
  for (Index left = count; left > 1; left -= left / 2) {
    for (int i = 0; i < kCount; ++i) base[i] += (knots[base[i] + left / 2] < values[i * step]) * (left / 2);
  }
  for (int i = 0; i < kCount; ++i) {
    double& x = values[i * step];
    const Index below = base[i] + (knots[base[i]] < x);
    if (below < count && knots[below] == x) {
      x = places[below] / double(count - 1);
    } else if (below == 0 || below == count) {
      x = below > 0;
    } else {
      x = (double(below) - (knots[below] - x) / (knots[below] - knots[below - 1])) / double(count - 1);
    }
  }
}

}  // namespace

Scaling::Scaling(Vector offset, Vector spread, bool soft, Matrix knots, const MatrixView& mixing)
    : offset_(std::move(offset)),
      spread_(std::move(spread)),
      soft_(soft),
      knots_(std::move(knots)),
      places_(middle_places(knots_)) {
  require(spread_.size() == columns() && (knots_.size() == 0 || knots_.cols() == columns()) &&
              (mixing.size() == 0 || (mixing.rows() == columns() && mixing.cols() == columns())),
          "The parts of a scaling differ in size.");
  if (mixing.size() > 0) mixing_ = pad_rows(mixing, padded(columns()));
}

bool Scaling::keeps_zeros() const {
  return !soft_ && knots_.size() == 0 && mixing_.size() == 0 && offset_.isZero(0);
}

double Scaling::scale_entry(Index column, double x) const { return clamp(x / spread_[column]); }

Matrix Scaling::apply(const Table& table, const IndicesView& rows) const {
  require(table.columns == columns(), "The table and the scaling differ in their number of columns.");
  Matrix scaled(columns(), rows.size());
  for (Index i = 0; i < rows.size(); ++i) table.copy_row(rows[i], scaled.col(i).data());
  for (Index j = 0; j < columns() && knots_.size() > 0; ++j) {
    constexpr int kTogether = 8;
    const double *knots = &knots_(0, j), *places = &places_(0, j);
    Index i = 0;
    for (; i + kTogether <= rows.size(); i += kTogether)
      to_positions<kTogether>(knots, places, knots_.rows(), &scaled(j, i), columns());
    for (; i < rows.size(); ++i) to_positions<1>(knots, places, knots_.rows(), &scaled(j, i), columns());
  }
  for (Index i = 0; i < rows.size(); ++i) scaled.col(i) = (scaled.col(i) - offset_).cwiseQuotient(spread_);
  if (!(scaled.cwiseAbs().sum() <= kLargest)) scaled = scaled.unaryExpr(&clamp);
  if (soft_) scaled = 3 * scaled.array() / (9 + scaled.array().square()).sqrt();
  if (mixing_.size() == 0) return scaled;
  Matrix mixed(mixing_.rows(), rows.size());
  tile_pairs(Pairing::product, mixing_, scaled, mixed);
  return mixed.topRows(columns());
}

Matrix Scaling::apply(const Table& table, const Runtime& runtime) const {
  Matrix scaled = large_matrix(columns(), table.rows);
  const Indices rows = all_indices(table.rows);
  runtime.parallel_ranges(table.rows, 512, [&](Index first, Index count) {
    scaled.middleCols(first, count) = apply(table, rows.segment(first, count));
  });
  return scaled;
}

}  // namespace rockelm
