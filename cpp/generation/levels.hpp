// The levels of a target encoding: the different values of some columns of numbers and codes.
#pragma once

#include "features/key_index.hpp"
#include "generation/formulas.hpp"

namespace rockelm {

struct LevelColumns {
  Indices codes, numbers;

  // One key for each row: the bits of one number or of up to two codes, and otherwise a hash.
  Hashes keys(const Operands& operands) const;
};

class Levels {
 public:
  Levels(LevelColumns columns, Hashes keys);

  const LevelColumns& columns() const { return columns_; }
  Index count() const { return keys_.size(); }

  // Each row's level, or -1. One number also matches its float32, whichever of them training had.
  Indices find(const Operands& operands) const;

 private:
  LevelColumns columns_;
  Hashes keys_;
  KeyIndex index_, rounded_index_;
};

}  // namespace rockelm
