#include "features/statistics.hpp"

#include <algorithm>

#include "linalg/random.hpp"

namespace rockelm {
namespace {

struct Cell {
  double value, weight;
};

// Moves the cells that pass to the front, without branching on them. Returns their end and weight.
template <class Test>
std::pair<Cell*, double> partition(Cell* first, Cell* last, Test passes) {
  double weight = 0;
  for (Cell* cell = first; cell != last; ++cell) {
    const Cell moved = *cell;
    const bool passed = passes(moved.value);
    *cell = *first;
    *first = moved;
    first += passed;
    weight += passed * moved.weight;
  }
  return {first, weight};
}

// Quickselect for several ascending targets at once: each is replaced by the first value at which
// `below` plus the cumulative weight reaches it.
void select(Cell* first, Cell* last, double below, double* target, double* targets_end, Random& random) {
  while (target != targets_end) {
    const double pivot = first[random.next() % std::uint64_t(last - first)].value;
    const auto [equal, less_weight] = partition(first, last, [&](double x) { return x < pivot; });
    double* const middle =
        equal == first ? target : std::upper_bound(target, targets_end, below + less_weight);
    select(first, equal, below, target, middle, random);
    if (middle == targets_end) return;

    const auto [greater, equal_weight] = partition(equal, last, [&](double x) { return x <= pivot; });
    below += less_weight + equal_weight;
    target = greater == last ? targets_end : std::upper_bound(middle, targets_end, below);
    std::fill(middle, target, pivot);
    first = greater;
  }
}

Vector quantiles_of(std::vector<Cell>& cells, const VectorView& levels) {
  if (cells.empty()) return Vector::Zero(levels.size());
  double total = 0;
  for (const Cell& cell : cells) total += cell.weight;
  Matrix targets(2, levels.size());  // just below and just above each level, beyond rounding error
  targets.row(0) = levels * total * (1 - 1e-11);
  targets.row(1) = levels * total * (1 + 1e-11);
  Random random;
  select(cells.data(), cells.data() + cells.size(), 0, targets.data(), targets.data() + targets.size(),
         random);
  return (targets.row(0) / 2 + targets.row(1) / 2).transpose();
}

}  // namespace

Matrix weighted_quantiles(const Table& table, const VectorView& weights, const VectorView& levels,
                          const Runtime& runtime) {
  require(!table.sparse() && weights.size() == table.rows, "Quantiles need a dense table and its weights.");
  Matrix quantiles(levels.size(), table.columns);
  runtime.parallel_ranges(table.columns, 8, [&](Index first, Index count) {
    Vector column(table.rows);
    std::vector<Cell> cells;
    for (Index j = first; j < first + count; ++j) {
      table.copy_column(j, 0, table.rows, column.data());
      cells.clear();
      for (Index i = 0; i < table.rows; ++i) {
        if (weights[i] > 0 && !std::isnan(column[i])) cells.push_back({column[i], weights[i]});
      }
      quantiles.col(j) = quantiles_of(cells, levels);
    }
  });
  return quantiles;
}

Hashes hash_rows(const Table& table, std::uint64_t seed, const Runtime& runtime) {
  Hashes hashes(table.rows);
  const std::uint64_t salt = Random{seed}.next();
  runtime.parallel_ranges(table.rows, 2048, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      std::uint64_t total = salt;
      table.for_each_entry(i, [&](Index column, double value) {
        std::uint64_t bits = 1;  // every NaN is alike
        if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof bits);
        total += scramble(bits ^ scramble(salt + std::uint64_t(column)));
      });
      hashes[i] = scramble(total);
    }
  });
  return hashes;
}

}  // namespace rockelm
