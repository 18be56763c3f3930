// An array that lies in a message or a packed record can start at any byte, and reading it in place is
// undefined behaviour. pybind11 does not check for that. These types copy such an array, and view any other.
#pragma once

#include <pybind11/eigen.h>

#include <optional>

#include "features/statistics.hpp"
#include "ridge/sparse.hpp"

namespace rockelm {

constexpr int kAligned = pybind11::detail::npy_api::NPY_ARRAY_ALIGNED_;

template <class Scalar>
using Contiguous = pybind11::array_t<Scalar, pybind11::array::c_style | kAligned>;

// Eigen::Ref<const Plain> under another name, so that pybind11's own caster still applies to it.
template <class Plain>
using SpelledOutView =
    Eigen::Ref<const Plain, 0, Eigen::Stride<Plain::IsVectorAtCompileTime ? 0 : Eigen::Dynamic, 0>>;

template <class Plain>
class AlignedViewCaster : public pybind11::detail::type_caster<SpelledOutView<Plain>> {
 public:
  bool load(pybind11::handle source, bool convert) {
    if (pybind11::isinstance<pybind11::array>(source) &&
        !pybind11::detail::check_flags(source.ptr(), kAligned)) {
      const pybind11::object copy = source.attr("copy")("K");
      pybind11::detail::loader_life_support::add_patient(copy);
      source = copy;
    }
    if (!Base::load(source, convert)) return false;
    static_assert(Eigen::internal::traits<Eigen::Ref<const Plain>>::template match<
                      SpelledOutView<Plain>>::MatchAtCompileTime,
                  "Eigen would copy.");
    view_.emplace(static_cast<SpelledOutView<Plain>&>(static_cast<Base&>(*this)));
    return true;
  }

  operator Eigen::Ref<const Plain>&() { return *view_; }

 private:
  using Base = pybind11::detail::type_caster<SpelledOutView<Plain>>;

  std::optional<Eigen::Ref<const Plain>> view_;
};

}  // namespace rockelm

namespace pybind11::detail {

template <>
struct type_caster<rockelm::VectorView> : rockelm::AlignedViewCaster<rockelm::Vector> {};
template <>
struct type_caster<rockelm::MatrixView> : rockelm::AlignedViewCaster<rockelm::Matrix> {};
template <>
struct type_caster<rockelm::IndicesView> : rockelm::AlignedViewCaster<rockelm::Indices> {};
template <>
struct type_caster<Eigen::Ref<const rockelm::Hashes>> : rockelm::AlignedViewCaster<rockelm::Hashes> {};
template <>
struct type_caster<Eigen::Ref<const rockelm::FoldCoefficients>>
    : rockelm::AlignedViewCaster<rockelm::FoldCoefficients> {};

}  // namespace pybind11::detail
