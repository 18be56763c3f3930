#include "generation/formulas.hpp"

namespace rockelm {
namespace {

constexpr Index kFormulaTile = 128;  // rows for which some hundred steps stay in cache

}  // namespace

std::int32_t Formulas::add(Step step, const double* constants) {
  const auto number = std::int32_t(steps_.size());
  const bool has_constants = step.operation == Operation::group_mean || step.operation == Operation::sum;
  require(Operation::number <= step.operation && step.operation <= Operation::ratio && step.left >= 0 &&
              step.right >= 0 && step.n_constants >= has_constants &&
              (!step.joins_steps() || std::max(step.left, step.right) < number),
          "A step of a formula is malformed.");
  steps_.push_back(step);
  first_constants_.push_back(Index(constants_.size()));
  constants_.insert(constants_.end(), constants, constants + step.n_constants);
  return number;
}

Formulas Formulas::selected(const IndicesView& chosen) const {
  require((chosen.array() >= 0 && chosen.array() < Index(outputs.size())).all(), "There is no such formula.");
  std::vector<bool> is_needed(steps_.size());
  for (Index k : chosen) is_needed.at(outputs[k]) = true;
  for (Index s = Index(steps_.size()) - 1; s >= 0; --s) {
    if (is_needed[s] && steps_[s].joins_steps())
      is_needed[steps_[s].left] = is_needed[steps_[s].right] = true;
  }

  Formulas kept;
  std::vector<std::int32_t> renumbered(steps_.size());
  for (std::size_t s = 0; s < steps_.size(); ++s) {
    if (!is_needed[s]) continue;
    Step step = steps_[s];
    if (step.joins_steps()) step.left = renumbered[step.left], step.right = renumbered[step.right];
    renumbered[s] = kept.add(step, constants_.data() + first_constants_[s]);
  }
  for (Index k : chosen) kept.outputs.push_back(renumbered[outputs[k]]);
  return kept;
}

void Formulas::check(const Operands& operands) const {
  const auto& [numbers, codes] = operands;
  require(!numbers.sparse() && !codes.sparse() && numbers.rows == codes.rows,
          "Formulas need dense numbers and codes of the same rows.");
  for (const Step& step : steps_) {
    require(step.joins_steps() || (step.left < numbers.columns &&
                                   (step.operation == Operation::number || step.right < codes.columns)),
            "A formula asks for a column that is not there.");
  }
  for (Index step : outputs) require(0 <= step && step < Index(steps_.size()), "There is no such step.");
}

void Formulas::compute(Index step, const Operands& operands, Index first, Index count, Matrix& values) const {
  const auto [operation, left, right, n_constants] = steps_[step];
  const double* const c = constants_.data() + first_constants_[step];
  double* const out = values.col(step).data();
  const auto join = [&, left = left, right = right](auto function) {
    const double *a = values.col(left).data(), *b = values.col(right).data();
    for (Index i = 0; i < count; ++i) out[i] = clamped(function(a[i], b[i]));
  };
  switch (operation) {
    case Operation::number:
      operands.numbers.copy_column(left, first, count, out);
      for (Index i = 0; i < count; ++i) out[i] = clamped(out[i]);
      return;
    case Operation::group_mean:
      operands.codes.copy_column(right, first, count, out);
      for (Index i = 0; i < count; ++i)
        out[i] = c[0 <= out[i] && out[i] + 1 < n_constants ? Index(out[i]) + 1 : 0];
      return;
    case Operation::sum:
      return join([factor = c[0]](double a, double b) { return a + factor * b; });
    case Operation::product:
      return join([](double a, double b) { return a * b; });
    case Operation::ratio:  // the added term makes 0 / 0 equal 0, and a divisor of -0 positive
      return join([](double a, double b) { return a / (b + double(a == 0 && b == 0)); });
  }
}

// Calls use(first, count, values), with a column of values for each step.
template <class Use>
void Formulas::for_each_tile(const Operands& operands, const Runtime& runtime, Use use) const {
  runtime.parallel_ranges(operands.numbers.rows, 64 * kFormulaTile, [&](Index start, Index length) {
    Matrix tile =
        Matrix::Zero(kAbreast * ceil_div(std::min(length, kFormulaTile), kAbreast), Index(steps_.size()));
    for (Index first = start; first < start + length; first += kFormulaTile) {
      const Index count = std::min(kFormulaTile, start + length - first);
      for (Index step = 0; step < tile.cols(); ++step) compute(step, operands, first, count, tile);
      use(first, count, tile);
    }
  });
}

Matrix Formulas::values(const Operands& operands, const Runtime& runtime) const {
  check(operands);
  Matrix result(operands.numbers.rows, Index(outputs.size()));
  for_each_tile(operands, runtime, [&](Index first, Index count, const Matrix& tile) {
    for (Index k = 0; k < result.cols(); ++k)
      result.col(k).segment(first, count) = tile.col(outputs[k]).head(count);
  });
  return result;
}

Bins Formulas::coarse_bins(const Operands& operands, Index n_bins, const Runtime& runtime) const {
  require(1 < n_bins && n_bins < 255, "The number of bins is out of range.");
  check(operands);
  Table numbers = operands.numbers, codes = operands.codes;
  numbers.rows = codes.rows = std::min(numbers.rows, kPilotRows);
  const Matrix pilot = values({numbers, codes}, runtime);
  Matrix cuts = Matrix::Zero(n_bins - 1, pilot.cols());
  for (Index k = 0; k < cuts.cols(); ++k) {
    const std::vector<double> sorted = sorted_values(pilot.col(k));
    for (Index bin = 1; bin < n_bins && !sorted.empty(); ++bin)
      cuts(bin - 1, k) = sorted[sorted.size() * bin / n_bins];
  }

  Bins bins(operands.numbers.rows, cuts.cols());
  for_each_tile(operands, runtime, [&](Index first, Index count, const Matrix& tile) {
    for (Index k = 0; k < cuts.cols(); ++k) {
      bin_values(cuts.col(k).data(), cuts.rows(), tile.col(outputs[k]).data(), count, &bins(first, k));
    }
  });
  return bins;
}

std::vector<double> sorted_values(const VectorView& values) {
  std::vector<double> known;
  std::copy_if(values.begin(), values.end(), std::back_inserter(known),
               [](double x) { return !std::isnan(x); });
  std::sort(known.begin(), known.end());
  return known;
}

}  // namespace rockelm
