#include "bindings/trees.hpp"
#include "serving/member.hpp"

namespace rockelm {
namespace {

// A part of a member, with the Python objects that its pointers lead into.
template <class Part>
struct Kept {
  Part part;
  py::object owners;
};

template <class Part>
std::vector<Part> parts_in(const py::list& list) {
  std::vector<Part> parts;
  for (const auto& each : list) parts.push_back(each.cast<const Kept<Part>&>().part);
  return parts;
}

Kept<Statistic> statistic_of(const py::object& levels, Matrix table, Vector spread) {
  return {{levels.cast<const Levels*>(), std::move(table), std::move(spread)}, levels};
}

Kept<Encoding> encoding_of(Indices flagged, Indices one_hot, Indices level_counts,
                           std::vector<std::pair<Index, Indices>> common_levels, const py::list& statistics,
                           Index n_dense_statistics, double resolution, const py::object& formulas) {
  return {{flagged, one_hot, level_counts, common_levels, parts_in<Statistic>(statistics), n_dense_statistics,
           resolution, &formulas.cast<const Formulas&>()},
          py::make_tuple(py::tuple(statistics), formulas)};
}

Kept<MemberLayer> kernel_layer(const py::object& nodes, Matrix planes, bool squashed, Link link,
                               double weight, double ceiling, double floor) {
  return {{KernelScorer{&nodes.cast<const Layer&>(), planes, squashed}, link, weight, ceiling, floor}, nodes};
}

Kept<MemberLayer> tree_layer(const TreeArrays& trees, Matrix cuts, Link link, double weight, double ceiling,
                             double floor) {
  return {{TreeScorer{view_of(trees), cuts}, link, weight, ceiling, floor}, py::cast(trees)};
}

Kept<Member> member_of(const py::object& encoding, const py::list& layers, double scale, double shift) {
  return {Member(encoding.cast<const Kept<Encoding>&>().part, parts_in<MemberLayer>(layers), scale, shift),
          py::make_tuple(encoding, py::tuple(layers))};
}

Matrix member_estimates(const Kept<Member>& member, const Table& numbers, const Table& codes,
                        const Table& word_scores, const Table& filled, const Table& unsquashed,
                        const Table& for_trees, const BinBlocks& bins, const Runtime& runtime) {
  const MemberInputs inputs{numbers, codes, word_scores, filled, unsquashed, for_trees, columns_of(bins)};
  const py::gil_scoped_release release;
  return member.part.estimates(inputs, runtime);
}

}  // namespace

void bind_serving(py::module_& module) {
  py::enum_<Link>(module, "Link")
      .value("identity", Link::identity)
      .value("logit", Link::logit)
      .value("log", Link::log);
  py::class_<Kept<Statistic>>(module, "Statistic").def(py::init(&statistic_of));
  py::class_<Kept<Encoding>>(module, "Encoding").def(py::init(&encoding_of));
  py::class_<Kept<MemberLayer>>(module, "MemberLayer")
      .def_static("kernel", &kernel_layer)
      .def_static("trees", &tree_layer);
  py::class_<Kept<Member>>(module, "Member").def(py::init(&member_of)).def("estimates", &member_estimates);
}

}  // namespace rockelm
