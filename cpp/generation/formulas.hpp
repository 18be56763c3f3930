// Generated features: arithmetic on a table's numbers, as a list of steps that may use earlier ones.
#pragma once

#include "features/binning.hpp"

namespace rockelm {

// With a and b the values of steps `left` and `right`, and c the step's constants:
enum class Operation : std::int32_t {
  number,      // column `left` of the numbers
  group_mean,  // c[1 + the code in column `right`], the mean of number `left` there; c[0] for any other code
  sum,         // a + c[0] b
  product,     // a b
  ratio        // a / b, and 0 where a is 0
};

struct Step {
  Operation operation;
  std::int32_t left, right, n_constants;

  bool joins_steps() const { return operation > Operation::group_mean; }
};

// Holds a value to a size whose square is finite. It keeps NaN, which compares false.
inline double clamped(double x) {
  constexpr double kLargest = 1e150;
  return x < -kLargest ? -kLargest : x > kLargest ? kLargest : x;
}

// The columns that formulas read.
struct Operands {
  const Table &numbers, &codes;
};

// A value is missing (NaN) only where one of its numbers is. It is `held`, so never infinite.
class Formulas {
 public:
  std::vector<std::int32_t> outputs;  // the steps whose values are features

  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<double>& constants() const { return constants_; }

  // Returns the new step's number.
  std::int32_t add(Step step, const double* constants);

  // Only these of the outputs, and the steps that they need.
  Formulas selected(const IndicesView& chosen) const;

  // One row per data row and one column per output.
  Matrix values(const Operands& operands, const Runtime& runtime) const;

  // The same in `n_bins` bins of about equal size, without holding the values. The rows are in random order.
  Bins coarse_bins(const Operands& operands, Index n_bins, const Runtime& runtime) const;

  // Fills a step's column of `values`, which has one for each step, for `count` rows from `first`.
  void compute(Index step, const Operands& operands, Index first, Index count, Matrix& values) const;

  void check(const Operands& operands) const;

 private:
  template <class Use>
  void for_each_tile(const Operands& operands, const Runtime& runtime, Use use) const;

  std::vector<Step> steps_;
  std::vector<double> constants_;
  std::vector<Index> first_constants_;
};

constexpr Index kPilotRows = 256;  // give a formula's spread and its coarse bins, to about a tenth

// The values that are not missing, ascending.
std::vector<double> sorted_values(const VectorView& values);

}  // namespace rockelm
