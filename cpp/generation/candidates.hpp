// Draws formulas at random, for trees to choose among.
#pragma once

#include "generation/formulas.hpp"

namespace rockelm {

// The values, and the reasons for them, are with the other tuning constants in Python.
struct DrawOptions {
  Index n_arithmetic = 0;
  float three_terms = 0;  // the share of those that join three terms and not two
  Index n_alike = 0;   // pairs of the most correlated numbers, each of which gives a ratio and a difference
  Index n_groups = 0;  // each gives a number's mean within each level, and the number less that mean
  Index least_group = 0;  // rows, below which a level gets the mean of all
};

// The outputs of `terms` are what may be joined, most useful first. A formula is returned only if it ranks
// the rows unlike all earlier ones, so a narrow table gives fewer than were asked for. The rows are in random
// order.
Formulas draw_candidates(const Formulas& terms, const Operands& operands, const VectorView& weights,
                         const DrawOptions& options, std::uint64_t seed, const Runtime& runtime);

}  // namespace rockelm
