#include "generation/levels.hpp"

namespace rockelm {
namespace {

std::uint64_t key_of(double x) { return __builtin_bit_cast(std::uint64_t, x); }

std::uint64_t rounded_key(std::uint64_t key) { return key_of(float(__builtin_bit_cast(double, key))); }

bool is_one_number(const LevelColumns& columns) {
  return columns.numbers.size() == 1 && columns.codes.size() == 0;
}

// Levels that share a float32 get a NaN's bits, which are no cell's key.
Hashes distinct_rounded(const Hashes& keys) {
  const Hashes rounded = keys.unaryExpr(&rounded_key);
  const Indices firsts = KeyIndex(rounded).find(rounded);
  Hashes distinct = rounded;
  for (Index level = 0; level < keys.size(); ++level) {
    if (firsts[level] != level) distinct[level] = distinct[firsts[level]] = ~std::uint64_t(0);
  }
  return distinct;
}

}  // namespace

Hashes LevelColumns::keys(const Operands& operands) const {
  const auto has = [](const Table& table, const Indices& columns) {
    return columns.size() == 0 ||
           (!table.sparse() && columns.minCoeff() >= 0 && columns.maxCoeff() < table.columns);
  };
  require(has(operands.numbers, numbers) && has(operands.codes, codes) &&
              operands.numbers.rows == operands.codes.rows,
          "A target encoding asks for a column that is not there.");
  const Index rows = operands.codes.rows;
  Matrix cells(rows, numbers.size() + codes.size());
  for (Index j = 0; j < numbers.size(); ++j)
    operands.numbers.copy_column(numbers[j], 0, rows, cells.col(j).data());
  for (Index j = 0; j < codes.size(); ++j)
    operands.codes.copy_column(codes[j], 0, rows, cells.col(numbers.size() + j).data());

  if (is_one_number(*this))
    return cells.col(0).unaryExpr([](double x) { return key_of(std::isnan(x) ? HUGE_VAL : x + 0.0); });
  if (numbers.size() == 0 && codes.size() <= 2) {
    Hashes keys = Hashes::Zero(rows);
    for (const auto& column : cells.colwise())
      for (Index i = 0; i < rows; ++i) keys[i] = (keys[i] << 32) + std::uint64_t(std::int64_t(column[i]));
    return keys;
  }
  // Fractions are rounded to single precision, so that a cell is equal to itself in a table of either.
  cells = cells.unaryExpr([](double x) { return x == std::rint(x) ? x : double(float(x)); });
  return hash_rows(Table::of_rows(cells), 0, Runtime::serial());
}

Levels::Levels(LevelColumns columns, Hashes keys)
    : columns_(std::move(columns)),
      keys_(std::move(keys)),
      index_(keys_),
      rounded_index_(is_one_number(columns_) ? distinct_rounded(keys_) : Hashes()) {}

Indices Levels::find(const Operands& operands) const {
  const Hashes keys = columns_.keys(operands);
  Indices found = index_.find(keys);
  for (Index i = 0; i < keys.size() && is_one_number(columns_); ++i) {
    if (found[i] >= 0) continue;
    const std::uint64_t rounded = rounded_key(keys[i]);
    const Index level = rounded_index_.place_of(rounded);
    if (level >= 0 && (keys[i] == rounded || keys_[level] == rounded)) found[i] = level;
  }
  return found;
}

}  // namespace rockelm
