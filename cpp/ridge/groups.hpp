#pragma once

#include "linalg/types.hpp"

namespace rockelm {

// Rows that leave a fit together, listed group by group.
class Groups {
 public:
  // One label a row, from 0. A label that no row has makes no group.
  explicit Groups(const IndicesView& labels);

  Index count() const { return Index(starts_.size()) - 1; }
  Index size(Index group) const { return start(group + 1) - start(group); }

  // Group g is rows()[start(g), start(g + 1)).
  const Indices& rows() const { return rows_; }
  Index start(Index group) const { return starts_[group]; }
  IndicesView members(Index group) const { return rows_.segment(start(group), size(group)); }

  Groups subset(const std::vector<Index>& chosen) const;

 private:
  Groups() = default;

  Indices rows_;
  std::vector<Index> starts_{0};
};

}  // namespace rockelm
