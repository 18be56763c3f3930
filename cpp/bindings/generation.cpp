#include "bindings/common.hpp"
#include "generation/agreement.hpp"
#include "generation/candidates.hpp"
#include "generation/levels.hpp"

namespace rockelm {
namespace {

using Integers = Eigen::Matrix<std::int32_t, Eigen::Dynamic, 1>;
using StepRows = Eigen::Matrix<std::int32_t, Eigen::Dynamic, 4, Eigen::RowMajor>;  // the fields of a Step

Formulas formulas_of(const StepRows& steps, const Vector& constants, const Integers& outputs) {
  require((steps.col(3).array() >= 0).all() && steps.col(3).cast<Index>().sum() == constants.size(),
          "The formulas' steps and constants differ in size.");
  Formulas formulas;
  for (const auto& step : steps.rowwise()) {
    formulas.add({Operation(step[0]), step[1], step[2], step[3]},
                 constants.data() + formulas.constants().size());
  }
  formulas.outputs.assign(outputs.begin(), outputs.end());
  return formulas;
}

std::tuple<StepRows, Vector, Integers> arrays_of(const Formulas& formulas) {
  const std::vector<Step>& steps = formulas.steps();
  return {StepRows::Map(reinterpret_cast<const std::int32_t*>(steps.data()), steps.size(), 4),
          Vector::Map(formulas.constants().data(), formulas.constants().size()),
          Integers::Map(formulas.outputs.data(), formulas.outputs.size())};
}

}  // namespace

void bind_generation(py::module_& module) {
  py::class_<Formulas>(module, "Formulas")
      .def(py::init(&formulas_of))
      .def("arrays", &arrays_of)
      .def("selected", &Formulas::selected)
      .def(
          "values",
          [](const Formulas& formulas, const Table& numbers, const Table& codes, const Runtime& runtime) {
            return formulas.values({numbers, codes}, runtime);
          },
          WithoutGil())
      .def(
          "coarse_bins",
          [](const Formulas& formulas, const Table& numbers, const Table& codes, Index n_bins,
             const Runtime& runtime) { return formulas.coarse_bins({numbers, codes}, n_bins, runtime); },
          WithoutGil());
  py::class_<DrawOptions>(module, "DrawOptions")
      .def(py::init<Index, float, Index, Index, Index>(), "n_arithmetic"_a, "three_terms"_a, "n_alike"_a,
           "n_groups"_a, "least_group"_a);
  module.def(
      "draw_candidates",
      [](const Formulas& terms, const Table& numbers, const Table& codes, const VectorView& weights,
         const DrawOptions& options, std::uint64_t seed, const Runtime& runtime) {
        return draw_candidates(terms, {numbers, codes}, weights, options, seed, runtime);
      },
      WithoutGil());
  module.def(
      "level_keys",
      [](Indices code_columns, Indices number_columns, const Table& numbers, const Table& codes) {
        return LevelColumns{code_columns, number_columns}.keys({numbers, codes});
      },
      WithoutGil());
  py::class_<Levels>(module, "Levels")
      .def(py::init(
          [](Indices codes, Indices numbers, Hashes keys) { return Levels({codes, numbers}, keys); }))
      .def(
          "find",
          [](const Levels& levels, const Table& numbers, const Table& codes) {
            return levels.find({numbers, codes});
          },
          WithoutGil());
  module.def("agreements", &agreements, WithoutGil());
}

}  // namespace rockelm
