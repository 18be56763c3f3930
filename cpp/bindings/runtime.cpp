#include "bindings/common.hpp"
#include "linalg/blas.hpp"
#include "linalg/dispatch.hpp"
#include "linalg/solver.hpp"

namespace rockelm {
namespace {

void poll_signals() {
  py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

// Takes a routine from SciPy if its C signature is the one we call: SciPy may use 64-bit integers.
// `expected` has a letter per argument: c(har), i(nt) or d(ouble).
template <class Function>
void borrow(const char* library, const char* name, const std::string& expected, Function& routine) {
  const py::capsule capsule = py::module_::import(library).attr("__pyx_capi__")[name];
  const std::string signature = capsule.name();
  std::string found;
  for (std::size_t start = signature.find('('), end; (end = signature.find(" *", start)) != std::string::npos;
       start = end + 3) {
    const std::string type = signature.substr(start + 1, end - start - 1);
    found += type == "char" ? 'c' : type == "int" ? 'i' : type.rfind("_d") == type.size() - 2 ? 'd' : '?';
  }
  if (found == expected) routine = reinterpret_cast<Function>(capsule.get_pointer());
}

void use_scipy_blas(bool enabled) {
  blas::routines = {};
  if (!enabled) return;
  borrow("scipy.linalg.cython_blas", "dsyrk", "cciiddiddi", blas::routines.dsyrk);
  borrow("scipy.linalg.cython_blas", "dtrsm", "cccciiddidi", blas::routines.dtrsm);
  borrow("scipy.linalg.cython_lapack", "dpotrf", "cidii", blas::routines.dpotrf);
}

const std::vector<std::string> kInstructionSets = {"baseline", "avx2", "avx512"};

std::vector<std::string> instruction_sets() {
  return {kInstructionSets.begin(), kInstructionSets.begin() + int(widest_instruction_set()) + 1};
}

void use_instruction_set(const std::string& name) {
  const std::vector<std::string> names = instruction_sets();
  const auto found = std::find(names.begin(), names.end(), name);
  require(found != names.end(), "This processor lacks that instruction set.");
  instruction_set = InstructionSet(found - names.begin());
}

py::dict build_info() {
  const auto& [dsyrk, dtrsm, dpotrf] = blas::routines;
#ifdef EIGEN_VERSION_STRING
  const py::str eigen = EIGEN_VERSION_STRING;
#else
  const py::str eigen = "{}.{}.{}"_s.format(EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION);
#endif
  return py::dict("level3"_a = dsyrk && dtrsm && dpotrf ? "SciPy's BLAS" : "Eigen",
                  "own_tiles"_a = !blas::preferred(), "eigen"_a = eigen,
                  "instruction_set"_a = kInstructionSets[int(instruction_set)], "compiler"_a = __VERSION__);
}

}  // namespace

void bind_runtime(py::module_& module) {
  py::register_exception<OutOfTime>(module, "OutOfTime");
  py::class_<Runtime>(module, "Runtime")
      .def(py::init(
               [](int threads, double memory_bytes, std::function<void(double)> progress, double seconds) {
                 return std::make_unique<Runtime>(threads, memory_bytes, seconds, poll_signals,
                                                  std::move(progress));
               }),
           "threads"_a, "memory_bytes"_a, "progress"_a, "seconds"_a = HUGE_VAL)
      .def("parallel_for", &Runtime::parallel_for, WithoutGil());
  py::enum_<Outcome>(module, "Outcome")
      .value("converged", Outcome::converged)
      .value("out_of_iterations", Outcome::out_of_iterations)
      .value("line_search_failed", Outcome::line_search_failed);
  py::class_<SolverStatus>(module, "SolverStatus")
      .def_readonly("iterations", &SolverStatus::iterations)
      .def_readonly("outcome", &SolverStatus::outcome)
      .def_property_readonly("converged", &SolverStatus::converged)
      .def_readonly("residual", &SolverStatus::residual);
  module.def("require_memory", &require_memory);
  module.def("build_info", &build_info);
  module.def("instruction_sets", &instruction_sets);
  module.def("use_instruction_set", &use_instruction_set);
  module.def("use_scipy_blas", &use_scipy_blas);
  use_scipy_blas(true);
}

}  // namespace rockelm
