#pragma once

#include "linalg/runtime.hpp"

namespace rockelm {

// exp(-gamma |x - y|^2), or x . y where gamma is 0.
struct Kernel {
  double gamma;

  bool linear() const { return gamma == 0; }

  // out(i, j) = K(panel(i, :), points(:, j)). Single-threaded.
  void evaluate(const MatrixView& panel, const MatrixView& points, MatrixRef out) const;
};

// Points laid out for the vector kernels: one per row, in panels that fit a core's cache.
class Panels {
 public:
  explicit Panels(const MatrixView& points);

  static constexpr Index kHeight = 136;  // padded(kHeight) == kHeight
  static constexpr Index kWidth = 24;    // points to evaluate a panel against at a time

  Index count() const { return count_; }
  Index padded_count() const { return count_ * kHeight; }
  auto operator[](Index panel) const { return values_.middleCols(panel * depth_, depth_); }

  // Calls visit(i, j) once for each pair of panels i <= j. Calls that run together share no panel, and
  // each panel meets the others in a fixed order, so they may update per-point results without locks.
  void for_each_pair(const Runtime& runtime, const std::function<void(Index, Index)>& visit) const;

 private:
  Index count_, depth_;
  Matrix values_;
};

}  // namespace rockelm
