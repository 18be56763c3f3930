#include "serving/member.hpp"

namespace rockelm {
namespace {

constexpr Index kMemberTile = 512;  // rows whose encoded columns stay in cache
constexpr double kUnseen = -1;

Vector column_of(const Table& table, Index column) {
  require(!table.sparse() && 0 <= column && column < table.columns,
          "A model asks for a column that is not there.");
  Vector values(table.rows);
  table.copy_column(column, 0, table.rows, values.data());
  return values;
}

// A row for each of the statistic's columns.
Matrix look_up(const Statistic& statistic, const MemberInputs& inputs) {
  const LevelColumns& columns = statistic.levels->columns();
  const Index lacked = statistic.levels->count(), unseen = lacked + 1;
  Indices found = statistic.levels->find({inputs.numbers, inputs.codes});
  found = (found.array() < 0).select(columns.numbers.size() ? unseen : lacked, found);
  for (Index j = 0; j < columns.codes.size() && columns.numbers.size() == 0; ++j)
    found = (column_of(inputs.codes, columns.codes[j]).array() == kUnseen).select(unseen, found);
  return statistic.table(Eigen::indexing::all, found);
}

Matrix inverse_link(Matrix scores, const MemberLayer& layer) {
  scores = scores.cwiseMin(layer.ceiling);
  if (layer.link == Link::identity) return scores;
  if (layer.link == Link::log) return scores.unaryExpr([](double x) { return std::exp(x); });
  if (scores.rows() == 1) scores = (Vector{{-0.5, 0.5}} * scores).eval();
  for (auto logits : scores.colwise()) {
    logits = logits.unaryExpr([largest = logits.maxCoeff()](double x) { return std::exp(x - largest); });
    logits = layer.floor + (1 - double(logits.size()) * layer.floor) / logits.sum() * logits.array();
  }
  return scores;
}

}  // namespace

MemberInputs MemberInputs::rows(Index first, Index count) const {
  MemberInputs part = *this;
  for (Table* table :
       {&part.numbers, &part.codes, &part.word_scores, &part.filled, &part.unsquashed, &part.for_trees}) {
    require(!table->sparse() && (table->rows == codes.rows || table->columns == 0),
            "The inputs differ in size.");
    table->values += first * table->row_step * (table->columns > 0);
    table->rows = count;
  }
  for (const Byte*& column : part.number_bins.columns) column += first;
  part.number_bins.rows = count;
  return part;
}

Index MemberLayer::outputs() const {
  const auto* kernel = std::get_if<KernelScorer>(&scorer);
  const Index scores = kernel ? kernel->planes.cols() : std::get<TreeScorer>(scorer).trees.outputs;
  return link == Link::logit ? std::max<Index>(scores, 2) : scores;
}

Member::Member(Encoding encoding, std::vector<MemberLayer> layers, double scale, double shift)
    : encoding_(std::move(encoding)), layers_(std::move(layers)), scale_(scale), shift_(shift) {
  const char* const mismatch = "The parts of a model differ in size.";
  require(!layers_.empty() && encoding_.one_hot.size() == encoding_.level_counts.size() &&
              (encoding_.level_counts.array() >= 0).all(),
          mismatch);
  for (const MemberLayer& layer : layers_) require(layer.outputs() == layers_[0].outputs(), mismatch);
  std::vector<double> spreads;
  for (Index k = 0; k < Index(encoding_.statistics.size()); ++k) {
    const auto& [levels, table, spread] = encoding_.statistics[k];
    require(!levels || (table.cols() == levels->count() + 2 && table.rows() == spread.size()), mismatch);
    n_statistics_ += spread.size();
    if (k < encoding_.n_dense_statistics) spreads.insert(spreads.end(), spread.begin(), spread.end());
  }
  dense_spreads_ = Vector::Map(spreads.data(), spreads.size());
  for (const auto& [column, levels] : encoding_.common_levels)
    common_.emplace_back(levels.cast<std::uint64_t>());
}

Matrix Member::estimates(const MemberInputs& inputs, const Runtime& runtime) const {
  require(inputs.number_bins.count() == 0 || inputs.number_bins.rows == inputs.codes.rows,
          "The inputs differ in size.");
  Matrix result(layers_[0].outputs(), inputs.codes.rows);
  runtime.parallel_ranges(result.cols(), kMemberTile, [&](Index first, Index count) {
    result.middleCols(first, count) = tile_estimates(inputs.rows(first, count));
  });
  return result;
}

Matrix Member::tile_estimates(const MemberInputs& inputs) const {
  const Runtime& serial = Runtime::serial();
  const Matrix found = statistics(inputs);
  Matrix total = Matrix::Zero(layers_[0].outputs(), inputs.codes.rows), views[2], for_trees;
  for (const MemberLayer& layer : layers_) {
    Matrix scores;
    if (const auto* kernel = std::get_if<KernelScorer>(&layer.scorer)) {
      Matrix& view = views[kernel->squashed];
      if (view.cols() == 0) view = dense(inputs, found, kernel->squashed);
      scores = kernel->nodes->scores(Table::of_columns(view), kernel->planes, serial);
    } else {
      const auto& [trees, cuts] = std::get<TreeScorer>(layer.scorer);
      if (for_trees.rows() == 0) for_trees = coded(inputs, found);
      Table binned = Table::of_rows(for_trees);
      binned.columns = std::min(binned.columns, cuts.cols());  // some trees read no formulas
      const Bins bins = bin_columns(binned, cuts, serial);
      BinColumns all = inputs.number_bins;
      for (const auto& column : bins.colwise()) all.columns.push_back(column.data());
      scores = tree_scores(trees, all, serial);
    }
    total += layer.weight * inverse_link(std::move(scores), layer);
  }
  return shift_ + scale_ * total.array();
}

// One column per data row, like `dense`.
Matrix Member::statistics(const MemberInputs& inputs) const {
  Matrix found(n_statistics_, inputs.codes.rows);
  Index next = 0, next_word_score = 0;
  for (const Statistic& statistic : encoding_.statistics) {
    auto own = found.middleRows(next, statistic.spread.size());
    if (statistic.levels) own = look_up(statistic, inputs);
    for (Index k = 0; k < own.rows() && !statistic.levels; ++k)
      own.row(k) = column_of(inputs.word_scores, next_word_score++);
    next += own.rows();
  }
  return found;
}

// Numbers, missing indicators, one-hot levels, then scaled statistics.
Matrix Member::dense(const MemberInputs& inputs, const Matrix& statistics, bool squashed) const {
  const Table& numbers = squashed ? inputs.filled : inputs.unsquashed;
  const Index n_indicators = encoding_.flagged.size() + encoding_.level_counts.sum();
  Matrix view = Matrix::Zero(numbers.columns + n_indicators + dense_spreads_.size(), numbers.rows);
  for (Index i = 0; i < numbers.rows; ++i) numbers.copy_row(i, view.col(i).data());
  Index next = numbers.columns;
  for (Index column : encoding_.flagged)
    view.row(next++) = column_of(inputs.numbers, column).array().isNaN().cast<double>();
  for (Index j = 0; j < encoding_.one_hot.size(); next += encoding_.level_counts[j++]) {
    const Vector codes = column_of(inputs.codes, encoding_.one_hot[j]);
    for (Index i = 0; i < codes.size(); ++i) {
      if (0 <= codes[i] && codes[i] < double(encoding_.level_counts[j])) view(next + Index(codes[i]), i) = 1;
    }
  }
  view.bottomRows(dense_spreads_.size()) =
      statistics.topRows(dense_spreads_.size()).array().colwise() / dense_spreads_.array();
  return view;
}

// Levels, rounded statistics, then formulas. Like bins, it has one row per data row.
Matrix Member::coded(const MemberInputs& inputs, const Matrix& statistics) const {
  const Matrix formulas = encoding_.formulas->values({inputs.for_trees, inputs.codes}, Runtime::serial());
  Matrix view(inputs.codes.rows,
              encoding_.one_hot.size() + Index(common_.size()) + n_statistics_ + formulas.cols());
  Index next = 0;
  for (Index column : encoding_.one_hot) view.col(next++) = column_of(inputs.codes, column);
  for (std::size_t k = 0; k < common_.size(); ++k) {
    view.col(next++) = column_of(inputs.codes, encoding_.common_levels[k].first).unaryExpr([&](double code) {
      return code == kUnseen ? code : double(1 + common_[k].place_of(std::uint64_t(std::int64_t(code))));
    });
  }
  view.middleCols(next, n_statistics_) = (statistics.transpose() * encoding_.resolution).array().rint();
  view.rightCols(formulas.cols()) = formulas;
  return view;
}

}  // namespace rockelm
