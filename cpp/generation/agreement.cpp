#include "generation/agreement.hpp"

#include <numeric>

#include "linalg/random.hpp"

namespace rockelm {
namespace {

using Keys = Eigen::Array<std::uint64_t, Eigen::Dynamic, 1>;

// Their sum over any columns is a hash of a row's cells in those.
Keys cell_keys(const Table& table, Index column, const std::vector<Index>& order) {
  Vector values(table.rows);
  table.copy_column(column, 0, table.rows, values.data());
  const std::uint64_t salt = scramble(std::uint64_t(column) + 1);
  Keys keys(table.rows);
  for (Index i = 0; i < table.rows; ++i) {
    const double value = values[order[i]] + 0.0;
    std::uint64_t bits = 1;
    if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof bits);
    keys[i] = scramble(bits ^ salt);
  }
  return keys;
}

// Gives each row the number of the first with its key, by open addressing.
void find_first_rows(const Keys& keys, std::vector<std::int32_t>& slots,
                     std::vector<std::int32_t>& first_rows) {
  std::fill(slots.begin(), slots.end(), -1);
  const std::size_t mask = slots.size() - 1;
  for (std::int32_t i = 0; i < keys.size(); ++i) {
    std::size_t slot = keys[i] & mask;
    while (slots[slot] >= 0 && keys[slots[slot]] != keys[i]) slot = (slot + 1) & mask;
    first_rows[i] = slots[slot] = slots[slot] < 0 ? i : slots[slot];
  }
}

// The rows are in the order of their folds, which end at `ends`. Each fold meets the sums of those before it.
double z_score(const std::vector<std::int32_t>& cells, const Matrix& residuals,
               const std::vector<Index>& ends) {
  Eigen::Array2d pairs(0, 1e-300);  // the sum of products, and its variance if the signs were random
  Eigen::Array2Xd totals(2, residuals.rows());
  for (const auto& r : residuals.colwise()) {
    const auto terms = [&](Index i) { return Eigen::Array2d(r[i], r[i] * r[i]); };
    totals.setZero();
    Index first = 0;
    for (Index end : ends) {
      for (Index i = first; i < end; ++i) pairs += terms(i) * totals.col(cells[i]);
      for (; first < end; ++first) totals.col(cells[first]) += terms(first);
    }
  }
  return pairs[0] / std::sqrt(pairs[1]);
}

}  // namespace

Vector agreements(const Table& table, const Subsets& subsets, const MatrixView& residuals,
                  const IndicesView& folds, const Runtime& runtime) {
  const Index rows = table.rows;
  require(!table.sparse() && rows < (Index(1) << 31) && residuals.cols() == rows && folds.size() == rows,
          "The table, the residuals and the folds differ in size.");
  std::vector<Index> order(rows), ends;
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return folds[a] < folds[b]; });
  for (Index i = 1; i <= rows; ++i) {
    if (i == rows || folds[order[i]] != folds[order[i - 1]]) ends.push_back(i);
  }
  const Matrix ordered = columns_of(residuals, as_indices(order)).transpose();

  std::size_t n_slots = 1;
  while (Index(n_slots) < 4 * rows) n_slots *= 2;
  std::vector<std::int32_t> slots(n_slots), cells(rows);
  std::vector<Keys> by_column(table.columns);
  Vector scores(subsets.size());
  for (Index k = 0; k < scores.size(); ++k) {
    runtime.check();
    Keys keys = Keys::Zero(rows);
    for (Index column : subsets[k]) {
      require(0 <= column && column < table.columns, "A subset has a column that is not there.");
      if (by_column[column].size() != rows) by_column[column] = cell_keys(table, column, order);
      keys += by_column[column];
    }
    find_first_rows(keys, slots, cells);
    scores[k] = z_score(cells, ordered, ends);
  }
  return scores;
}

}  // namespace rockelm
