#pragma once

#include "features/statistics.hpp"

namespace rockelm {

// Finds 64-bit keys in a fixed list, by open addressing.
class KeyIndex {
 public:
  explicit KeyIndex(const Eigen::Ref<const Hashes>& keys);

  // The place of each key's first occurrence in the list, or -1.
  Indices find(const Eigen::Ref<const Hashes>& keys) const;
  Index place_of(std::uint64_t key) const { return slots_[slot_of(key)].place; }

 private:
  struct Slot {
    std::uint64_t key = 0;
    Index place = -1;
  };

  // The slot that holds the key, or the empty one where it belongs.
  std::size_t slot_of(std::uint64_t key) const;

  std::vector<Slot> slots_;  // a power of two, at most half of them in use
};

}  // namespace rockelm
