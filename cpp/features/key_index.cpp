#include "features/key_index.hpp"

#include "linalg/random.hpp"

namespace rockelm {

KeyIndex::KeyIndex(const Eigen::Ref<const Hashes>& keys) {
  Index size = 1;
  while (size <= 2 * keys.size()) size *= 2;
  slots_.resize(size);
  for (Index place = keys.size() - 1; place >= 0; --place)
    slots_[slot_of(keys[place])] = {keys[place], place};
}

Indices KeyIndex::find(const Eigen::Ref<const Hashes>& keys) const {
  return keys.unaryExpr([this](std::uint64_t key) { return place_of(key); });
}

std::size_t KeyIndex::slot_of(std::uint64_t key) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = scramble(key) & mask;
  while (slots_[slot].place >= 0 && slots_[slot].key != key) slot = (slot + 1) & mask;
  return slot;
}

}  // namespace rockelm
