#include "features/scaling.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

constexpr double kLargest = 1e100;

double clamp(double z) { return z > kLargest ? kLargest : z < -kLargest ? -kLargest : z; }

// Linear between ascending knots; a value equal to several knots takes their middle position.
double position(const double* knots, Index count, double x) {
  const double* base = knots;
  for (Index left = count; left > 1; left -= left / 2) base += base[left / 2] < x ? left / 2 : 0;
  const Index below = base - knots + (*base < x);
  Index through = below;
  while (through < count && knots[through] == x) ++through;
  if (through > below) return 0.5 * double(below + through - 1) / double(count - 1);
  if (below == 0 || below == count) return below > 0;
  return (double(below) - (knots[below] - x) / (knots[below] - knots[below - 1])) / double(count - 1);
}

}  // namespace

Scaling::Scaling(Vector offset, Vector spread, bool soft, Matrix knots, const MatrixView& mixing)
    : offset_(std::move(offset)), spread_(std::move(spread)), soft_(soft), knots_(std::move(knots)) {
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
  for (Index i = 0; i < rows.size(); ++i) {
    double* z = scaled.col(i).data();
    table.copy_row(rows[i], z);
    if (knots_.size() > 0) {
      for (Index j = 0; j < columns(); ++j) z[j] = position(knots_.col(j).data(), knots_.rows(), z[j]);
    }
    scaled.col(i) = (scaled.col(i) - offset_).cwiseQuotient(spread_);
  }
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
