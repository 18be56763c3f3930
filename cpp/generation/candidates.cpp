#include "generation/candidates.hpp"

#include <map>
#include <set>
#include <utility>

#include "linalg/random.hpp"

namespace rockelm {
namespace {

constexpr double kRankOffset = 4;      // term i has a chance in proportion to 1 / (i + 4)
constexpr Index kGroupedTerms = 8;     // the best terms, which alone are set against their groups
constexpr Index kTries = 2;            // for each formula that is wanted
constexpr double kLikeUnits = 50;      // spreads further apart than this are not in one unit
constexpr double kLikeSpreads = 2;     // alike columns with closer spreads probably share a term
constexpr double kFactorDigits = 2;    // so that a formula as written is the one that is computed
constexpr double kOverflowed = 1e100;  // a larger value comes from a division by 0, and has no scale
constexpr double kRounding = 1e-12;    // of a value
constexpr double kAlike = 0.7;  // the least rank correlation at which two columns hide their difference

// The width of the middle nine tenths or, where those are equal, of all.
double spread_of(const VectorView& values) {
  const std::vector<double> sorted = sorted_values((values.array().abs() < kOverflowed).select(values, NAN));
  if (sorted.empty() || sorted.front() == sorted.back()) return 1;
  const std::size_t tail = sorted.size() / 20;
  const double middle = sorted[sorted.size() - 1 - tail] - sorted[tail];
  return middle > 0 ? middle : sorted.back() - sorted.front();
}

// Centred and of length 1, with ties at their mean and missing values at 0.
Vector unit_ranks(const VectorView& values) {
  const std::vector<double> sorted = sorted_values(values);
  const Vector ranks = values.unaryExpr([&](double x) {
    const auto [low, high] = std::equal_range(sorted.begin(), sorted.end(), x);
    return double((low - sorted.begin()) - (sorted.end() - high));
  });
  return ranks.normalized();
}

// How each value compares with the one before, up to a reversal. Trees see no difference between formulas
// that agree in this, such as a and b / (b / a).
std::string order_of(const VectorView& values) {
  std::string order;
  double direction = 0;
  for (Index i = 1; i < values.size(); ++i) {
    const double rise = values[i] - values[i - 1];
    const bool is_level = !(std::abs(rise) > kRounding * std::abs(values[i]));
    if (direction == 0 && !is_level) direction = rise > 0 ? 1 : -1;
    order += std::isnan(rise) ? '?' : is_level ? '=' : rise * direction > 0 ? '<' : '>';
  }
  return order;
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
        operands_(operands),
        random_{scramble(seed)},
        pilot_(std::min(operands.numbers.rows, kPilotRows), Index(terms.steps().size()) + most_new_steps),
        spreads_(Vector::Zero(pilot_.cols())) {
    orders_.insert(order_of(Vector::Zero(pilot_.rows())));
    for (std::int32_t term : std::exchange(formulas_.outputs, {})) {
      orders_.insert(order_of(pilot(term)));
      const std::vector<double> sorted = sorted_values(pilot(term));
      if (sorted.empty() || sorted.front() == sorted.back()) continue;
      terms_.push_back(term);
      reach_.push_back((reach_.empty() ? 0 : reach_.back()) + 1 / (double(reach_.size()) + kRankOffset));
    }
  }

  const Formulas& formulas() const { return formulas_; }
  bool has_terms() const { return !terms_.empty(); }

  void draw_arithmetic(float three_terms) {
    const std::int32_t a = draw_term(), b = draw_term(), c = draw_term();
    if (a == b) return;
    const std::int32_t pair = join(a, b);
    const std::int32_t whole = uniform(random_) < three_terms && c != a && c != b ? join(pair, c) : pair;
    offer(order_of(pilot(whole)) == order_of(pilot(pair)) ? pair : whole);
  }

  // Trees cannot see how two columns differ if both mostly move together, however useless each is alone.
  void contrast_alike(Index n_pairs) {
    std::vector<std::int32_t> numbers;
    std::copy_if(terms_.begin(), terms_.end(), std::back_inserter(numbers),
                 [&](std::int32_t term) { return formulas_.steps()[term].operation == Operation::number; });
    std::sort(numbers.begin(), numbers.end(), [this](auto a, auto b) { return is_before(a, b); });
    Matrix ranks(pilot_.rows(), numbers.size());
    for (Index j = 0; j < ranks.cols(); ++j) ranks.col(j) = unit_ranks(pilot(numbers[j]));

    std::vector<std::tuple<double, std::int32_t, std::int32_t, double>> pairs;
    for (Index j = 0; j < ranks.cols(); ++j) {
      for (Index k = 0; k < j; ++k) {
        const double correlation = ranks.col(j).dot(ranks.col(k));
        if (std::abs(correlation) > kAlike)
          pairs.emplace_back(-std::abs(correlation), numbers[k], numbers[j], correlation > 0 ? -1 : 1);
      }
    }
    std::sort(pairs.begin(), pairs.end());
    pairs.resize(std::min(Index(pairs.size()), n_pairs));
    for (const auto& [order, a, b, sign] : pairs) {
      offer(sign < 0 ? ratio(a, b) : product(a, b));
      offer(scaled_sum(a, b, sign, kLikeSpreads));
    }
  }

  void draw_group(const VectorView& weights, Index least_group) {
    const std::int32_t term = terms_[random_.next() % std::min<std::size_t>(terms_.size(), kGroupedTerms)];
    const auto codes = std::int32_t(random_.next() % operands_.codes.columns);
    const Step source = formulas_.steps()[term];
    if (source.operation != Operation::number) return;
    const Vector means = group_means(source.left, codes, weights, least_group);
    if ((means.array() == means[0]).all()) return;
    const std::int32_t mean =
        step({Operation::group_mean, source.left, codes, std::int32_t(means.size())}, means.data());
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
    if (kind == 0) return product(a, b);
    if (kind == 1) return ratio(a, b);
    return scaled_sum(a, b, kind % 2 ? 1 : -1, kind < 4 ? kLikeUnits : 1);
  }

  // b is put on the scale of a, unless their spreads differ by less than the factor `within`.
  std::int32_t scaled_sum(std::int32_t a, std::int32_t b, double sign, double within) {
    if (is_before(b, a)) std::swap(a, b);
    const double factor = spread(a) / spread(b);
    const bool as_given = 1 / within < factor && factor < within;
    return sum(a, b, sign * (as_given ? 1 : rounded_factor(factor)));
  }

  std::int32_t product(std::int32_t a, std::int32_t b) {
    return is_before(b, a) ? product(b, a) : step({Operation::product, a, b, 0}, nullptr);
  }

  // Where neither term is negative, b / a only reverses the order of a / b.
  std::int32_t ratio(std::int32_t a, std::int32_t b) {
    const auto has_negatives = [this](std::int32_t term) { return (pilot(term).array() < 0).any(); };
    if (is_before(b, a) && !has_negatives(a) && !has_negatives(b)) std::swap(a, b);
    return step({Operation::ratio, a, b, 0}, nullptr);
  }

  // Where the order of two terms is free, longer ones come first and then the columns in turn. So each
  // formula is drawn once, and reads the same in every fold.
  bool is_before(std::int32_t a, std::int32_t b) const {
    const auto place = [this](std::int32_t s) {
      const Step& term = formulas_.steps()[s];
      return std::pair(term.operation == Operation::number ? term.left : -1, s);
    };
    return place(a) < place(b);
  }

  std::int32_t sum(std::int32_t a, std::int32_t b, double factor) {
    return step({Operation::sum, a, b, 1}, &factor);
  }

  // Adds a step, unless it is there.
  std::int32_t step(const Step& wanted, const double* constants) {
    const auto [place, is_new] =
        known_.try_emplace({wanted.operation, wanted.left, wanted.right, constants ? *constants : 0});
    if (is_new) place->second = formulas_.add(wanted, constants);
    return place->second;
  }

  void offer(std::int32_t step) {
    if (orders_.insert(order_of(pilot(step))).second) formulas_.outputs.push_back(step);
  }

  VectorView pilot(std::int32_t step) {
    for (; computed_ <= step; ++computed_) formulas_.compute(computed_, operands_, 0, pilot_.rows(), pilot_);
    return pilot_.col(step);
  }

  double spread(std::int32_t step) {
    if (spreads_[step] == 0) spreads_[step] = spread_of(pilot(step));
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
      totals.col(Index(code[i]) + 1) += Eigen::Array3d(weights[i] * clamped(x[i]), weights[i], 1);
    }
    const auto sums = totals.row(0), weight = totals.row(1), rows = totals.row(2);
    const double overall = sums.sum() / (weight.sum() + 1e-300);
    return (rows < double(least_group)).select(overall, (sums + overall) / (weight + 1)).transpose();
  }

  Formulas formulas_;
  std::vector<std::int32_t> terms_;  // less the constant ones
  const Operands& operands_;
  Random random_;
  std::vector<double> reach_;  // the running sum of the terms' chances
  std::map<std::tuple<Operation, std::int32_t, std::int32_t, double>, std::int32_t> known_;

  Matrix pilot_;  // the first rows' values at each of the first `computed_` steps
  Index computed_ = 0;
  Vector spreads_;                // 0 until it is needed
  std::set<std::string> orders_;  // of the terms and the outputs
};

}  // namespace

Formulas draw_candidates(const Formulas& terms, const Operands& operands, const VectorView& weights,
                         const DrawOptions& options, std::uint64_t seed, const Runtime& runtime) {
  terms.check(operands);
  require(!terms.outputs.empty() && weights.size() == operands.numbers.rows && weights.size() > 0,
          "Formulas need terms, and a weight for each row.");
  Drawer drawer(terms, operands, 2 * (kTries * options.n_arithmetic + options.n_alike + options.n_groups),
                seed);
  if (!drawer.has_terms()) return drawer.formulas();
  const auto wants_more = [&] { return Index(drawer.formulas().outputs.size()) < options.n_arithmetic; };
  for (Index k = 0; k < kTries * options.n_arithmetic && wants_more(); ++k)
    drawer.draw_arithmetic(options.three_terms);
  if (options.n_alike > 0) drawer.contrast_alike(options.n_alike);
  for (Index k = 0; k < options.n_groups && operands.codes.columns > 0; ++k) {
    runtime.check();
    drawer.draw_group(weights, options.least_group);
  }
  return drawer.formulas();
}

}  // namespace rockelm
