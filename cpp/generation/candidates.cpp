#include "generation/candidates.hpp"

#include <map>
#include <utility>

#include "linalg/random.hpp"

namespace rockelm {
namespace {

constexpr double kRankOffset = 4;  // term i has a chance in proportion to 1 / (i + 4)
constexpr Index kGroupedTerms = 8;  // the best terms, which alone are set against their groups
constexpr Index kTries = 2;         // for each formula that is wanted
constexpr double kLikeUnits = 50;   // spreads further apart than this are not in one unit
constexpr double kFactorDigits = 2;  // so that a formula as written is the one that is computed

// The width of the middle nine tenths or, where those are equal, of all.
double spread_of(const VectorView& values) {
  const std::vector<double> sorted = sorted_values(values);
  if (sorted.empty() || sorted.front() == sorted.back()) return 1;
  const std::size_t tail = sorted.size() / 20;
  const double middle = sorted[sorted.size() - 1 - tail] - sorted[tail];
  return middle > 0 ? middle : sorted.back() - sorted.front();
}

double rounded_factor(double factor) {
  factor = std::clamp(factor, 1e-100, 1e100);
  const double scale = std::pow(10.0, kFactorDigits - 1 - std::floor(std::log10(factor)));
  return std::round(factor * scale) / scale;
}

class Drawer {
 public:
  Drawer(const Formulas& terms, const Operands& operands, Index most_new_steps, std::uint64_t seed)
      : formulas_(terms),
        terms_(std::exchange(formulas_.outputs, {})),
        operands_(operands),
        random_{scramble(seed)},
        pilot_(std::min(operands.numbers.rows, kPilotRows), Index(terms.steps().size()) + most_new_steps),
        spreads_(Vector::Zero(pilot_.cols())),
        is_taken_(pilot_.cols()) {
    for (std::int32_t term : terms_) {
      is_taken_[term] = true;
      reach_.push_back((reach_.empty() ? 0 : reach_.back()) + 1 / (double(reach_.size()) + kRankOffset));
    }
  }

  const Formulas& formulas() const { return formulas_; }

  void draw_arithmetic(float three_terms) {
    const std::int32_t a = draw_term(), b = draw_term(), c = draw_term();
    if (a == b) return;
    const std::int32_t pair = join(a, b);
    offer(uniform(random_) < three_terms && c != a && c != b && c != pair ? join(pair, c) : pair);
  }

  void draw_group(const VectorView& weights, Index least_group) {
    const std::int32_t term = terms_[random_.next() % std::min<std::size_t>(terms_.size(), kGroupedTerms)];
    const auto codes = std::int32_t(random_.next() % operands_.codes.columns);
    const Step source = formulas_.steps()[term];
    if (source.operation != Operation::number) return;
    const Vector means = group_means(source.left, codes, weights, least_group);
    if ((means.array() == means[0]).all()) return;
    const std::int32_t mean = step({Operation::group_mean, source.left, codes, std::int32_t(means.size())}, means.data());
    offer(mean);
    offer(sum(term, mean, -1));
  }

 private:
  std::int32_t draw_term() {
    const auto found = std::upper_bound(reach_.begin(), reach_.end() - 1, uniform(random_) * reach_.back());
    return terms_[found - reach_.begin()];
  }

  // One of a b, a / b, a +- b, and a +- b on the scale of a. Trees cannot tell b - a from a - b.
  std::int32_t join(std::int32_t a, std::int32_t b) {
    const std::uint64_t kind = random_.next() % 6;
    if (kind == 0) return step({Operation::product, std::min(a, b), std::max(a, b), 0}, nullptr);
    if (kind == 1) return step({Operation::ratio, a, b, 0}, nullptr);
    if (a > b) std::swap(a, b);
    const double sign = kind % 2 ? 1 : -1, ratio = spread(a) / spread(b);
    const bool as_given = kind < 4 && 1 / kLikeUnits < ratio && ratio < kLikeUnits;
    return sum(a, b, sign * (as_given ? 1 : rounded_factor(ratio)));
  }

  std::int32_t sum(std::int32_t a, std::int32_t b, double factor) { return step({Operation::sum, a, b, 1}, &factor); }

  // Adds a step, unless it is there.
  std::int32_t step(const Step& wanted, const double* constants) {
    const auto [place, is_new] = known_.try_emplace({wanted.operation, wanted.left, wanted.right, constants ? *constants : 0});
    if (is_new) place->second = formulas_.add(wanted, constants);
    return place->second;
  }

  void offer(std::int32_t step) {
    if (!is_taken_[step]) formulas_.outputs.push_back(step);
    is_taken_[step] = true;
  }

  double spread(std::int32_t step) {
    for (; computed_ <= step; ++computed_) formulas_.compute(computed_, operands_, 0, pilot_.rows(), pilot_);
    if (spreads_[step] == 0) spreads_[step] = spread_of(pilot_.col(step));
    return spreads_[step];
  }

  // The mean of all rows, then that of each level with one such row added.
  Vector group_means(Index number, Index codes, const VectorView& weights, Index least_group) const {
    Eigen::ArrayXd x(weights.size()), code(weights.size());
    operands_.numbers.copy_column(number, 0, x.size(), x.data());
    operands_.codes.copy_column(codes, 0, code.size(), code.data());
    Eigen::Array3Xd totals = Eigen::Array3Xd::Zero(3, Index(std::max(code.maxCoeff(), 0.0)) + 2);
    for (Index i = 0; i < x.size(); ++i) {
      if (std::isnan(x[i]) || code[i] < 0) continue;
      totals.col(Index(code[i]) + 1) += Eigen::Array3d(weights[i] * held(x[i]), weights[i], 1);
    }
    const auto sums = totals.row(0), weight = totals.row(1), rows = totals.row(2);
    const double overall = sums.sum() / (weight.sum() + 1e-300);
    return (rows < double(least_group)).select(overall, (sums + overall) / (weight + 1)).transpose();
  }

  Formulas formulas_;
  const std::vector<std::int32_t> terms_;
  const Operands& operands_;
  Random random_;
  std::vector<double> reach_;  // the running sum of the terms' chances
  std::map<std::tuple<Operation, std::int32_t, std::int32_t, double>, std::int32_t> known_;

  Matrix pilot_;  // the first rows' values at each of the first `computed_` steps
  Index computed_ = 0;
  Vector spreads_;              // 0 until it is needed
  std::vector<bool> is_taken_;  // as a term or as an output
};

}  // namespace

Formulas draw_candidates(const Formulas& terms, const Operands& operands, const VectorView& weights,
                         const DrawOptions& options, std::uint64_t seed, const Runtime& runtime) {
  terms.check(operands);
  require(!terms.outputs.empty() && weights.size() == operands.numbers.rows && weights.size() > 0,
          "Formulas need terms, and a weight for each row.");
  Drawer drawer(terms, operands, 2 * (kTries * options.n_arithmetic + options.n_groups), seed);
  const auto wants_more = [&] { return Index(drawer.formulas().outputs.size()) < options.n_arithmetic; };
  for (Index k = 0; k < kTries * options.n_arithmetic && wants_more(); ++k) drawer.draw_arithmetic(options.three_terms);
  for (Index k = 0; k < options.n_groups && operands.codes.columns > 0; ++k) {
    runtime.check();
    drawer.draw_group(weights, options.least_group);
  }
  return drawer.formulas();
}

}  // namespace rockelm
