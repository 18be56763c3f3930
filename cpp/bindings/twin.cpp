#include "bindings/twin_rows.hpp"
#include "twin/box_qp.hpp"
#include "twin/descent.hpp"
#include "twin/hinge.hpp"

namespace rockelm {
namespace {

// A Python function from residuals to values and slopes.
using LossFunction = std::function<std::pair<Vector, Vector>(Vector)>;

Loss custom_loss(const LossFunction& function) {
  const auto evaluate = [function](const double* u, Index count, LossPoint* out) {
    const auto [values, slopes] = function(Eigen::Map<const Vector>(u, count));
    require(values.size() == count && slopes.size() == count && values.allFinite() && slopes.allFinite(),
            "The loss must return a finite value and a finite derivative for each residual.");
    for (Index i = 0; i < count; ++i) out[i] = {values[i], slopes[i]};
  };
  return {evaluate, std::nullopt};
}

Matrix tabulate_loss(const Loss& loss, const VectorView& u) {
  std::vector<LossPoint> points(u.size());
  loss.evaluate(u.data(), u.size(), points.data());
  Matrix table(3, u.size());
  for (Index i = 0; i < u.size(); ++i) table.col(i) << points[i].value, points[i].slope, points[i].curvature;
  return table;
}

Objective make_objective(Loss loss, const Vector& C, const Vector& fisher, const Vector& cap, double p,
                         double tail, double smoothing) {
  require(fisher.size() == C.size() && cap.size() == C.size(), "Each class needs C, fisher and cap.");
  Objective objective{{}, std::move(loss)};
  for (Index k = 0; k < C.size(); ++k)
    objective.classes.push_back({C[k], fisher[k], {p, cap[k], tail, smoothing}});
  return objective;
}

std::unique_ptr<BoundRows> make_rows(const Table& table, const Layer& layer, const IndicesView& labels,
                                     const VectorView& weights, const Objective& objective, bool keep,
                                     const Runtime& runtime) {
  require(labels.size() == table.rows && weights.size() == table.rows,
          "Each row needs a label and a weight.");
  py::gil_scoped_release release;
  return std::make_unique<BoundRows>(table, layer, labels, weights, objective, keep, runtime);
}

std::vector<PlaneFit> fit_planes(py::handle source, const Objective& objective, const MatrixView& ridge,
                                 bool fit_intercept, const std::string& solver, double tol, Index max_iter,
                                 std::uint64_t seed, const Runtime& runtime) {
  RowSource rows(source);
  require(rows.local || !objective.loss.hinge_cap, "The dual solver needs the rows in memory.");
  py::gil_scoped_release release;
  const TwinProblem problem(rows.reductions(), objective, ridge, fit_intercept);
  if (objective.loss.hinge_cap) return solve_hinge(problem, *rows.local, {tol, max_iter}, seed, runtime);
  return descend(problem, solver == "cccp" ? Direction::cccp : Direction::lbfgs, {tol, max_iter}, runtime);
}

void bind_objective(py::module_& module) {
  module.def("loss_defaults", [] {
    std::map<std::string, LossParameters> defaults;
    for (const auto& [name, loss] : named_losses()) defaults[name] = loss.defaults;
    return defaults;
  });
  py::class_<Loss>(module, "Loss")
      .def(py::init([](const std::string& name, const LossParameters& parameters) {
        return named_losses().at(name).make(parameters);
      }))
      .def(py::init(&custom_loss))
      .def_property_readonly("is_hinge", [](const Loss& loss) { return loss.hinge_cap.has_value(); })
      .def("tabulate", &tabulate_loss);
  py::class_<Objective>(module, "Objective").def(py::init(&make_objective));
  module.def("capped_metric",
             [](const Vector& f, double p, double cap, double tail, double smoothing) -> Vector {
               return f.unaryExpr(
                   [metric = CappedMetric(p, cap, tail, smoothing)](double x) { return metric(x).value; });
             });
}

void bind_local_rows(py::module_& module) {
  py::class_<BoundRows>(module, "LocalRows")
      .def(py::init(&make_rows), py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 6>(),
           py::keep_alive<1, 8>())
      .def(
          "class_grams", [](BoundRows& self) { return self.rows.class_grams(); }, WithoutGil())
      .def(
          "evaluate",
          [](BoundRows& self, const Matrix& planes, const Indices& classes, const Vector& own_means) {
            auto [value, gradient, capped] = self.rows.evaluate({planes, classes, own_means});
            return std::make_tuple(value, gradient, capped);
          },
          WithoutGil())
      .def(
          "reweighting",
          [](BoundRows& self, const Matrix& planes, const Indices& classes, const Vector& own_means) {
            return self.rows.reweighting({planes, classes, own_means});
          },
          WithoutGil());
}

}  // namespace

void bind_twin(py::module_& module) {
  bind_objective(module);
  bind_local_rows(module);
  py::class_<PlaneFit, SolverStatus>(module, "PlaneFit")
      .def_readonly("plane", &PlaneFit::plane)
      .def_readonly("history", &PlaneFit::history)
      .def_readonly("capped_share", &PlaneFit::capped_share);
  module.def("fit_planes", &fit_planes, "rows"_a, "objective"_a, "ridge"_a, "fit_intercept"_a, "solver"_a,
             "tol"_a, "max_iter"_a, "seed"_a, "runtime"_a);
  module.def("require_hinge_memory", &require_hinge_memory);
  module.def(
      "solve_box_qp",
      [](const MatrixView& Z, const Vector& lower, const Vector& upper, Vector a, double tol, Index max_iter,
         const Runtime& runtime) {
        const Matrix wide = pad_rows(Z, padded(Z.rows()));
        const BoxQpResult result = solve_box_qp({wide, lower, upper}, a, {tol, max_iter}, 0, runtime);
        return std::make_pair(a, SolverStatus(result));
      },
      WithoutGil());
}

}  // namespace rockelm
