#include "ridge/groups.hpp"

namespace rockelm {

Groups::Groups(const IndicesView& labels) : rows_(labels.size()) {
  require(labels.size() > 0 && labels.minCoeff() >= 0 && labels.maxCoeff() < labels.size(),
          "Groups must be numbered from 0, and there cannot be more groups than rows.");
  std::vector<Index> next(labels.maxCoeff() + 1);
  for (Index label : labels) ++next[label];
  for (Index& place : next) {
    const Index members = place;
    place = starts_.back();
    if (members > 0) starts_.push_back(place + members);
  }
  for (Index i = 0; i < labels.size(); ++i) rows_[next[labels[i]]++] = i;
}

Groups Groups::subset(const std::vector<Index>& chosen) const {
  Groups result;
  for (Index group : chosen) result.starts_.push_back(result.starts_.back() + size(group));
  result.rows_.resize(result.starts_.back());
  for (Index k = 0; k < result.count(); ++k)
    result.rows_.segment(result.start(k), result.size(k)) = members(chosen[k]);
  return result;
}

}  // namespace rockelm
