#include "rows/moments.hpp"

#include "linalg/packed_gram.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

// A block's float sums err by about 2.3e-7 sqrt(depth / kGramDepth) of its diagonal, independently in
// each entry. A symmetric matrix of such errors has a norm of 2 sqrt(nodes) times that.
constexpr double kSumError = 4.6e-7;

// Nodes that vary by less than this share of their mean show little but their own rounding.
constexpr double kLeastVariation = 1e-5;

constexpr Index kCentreRows = 64;      // their mean is within an eighth of a deviation
constexpr Index kBlocksPerThread = 8;  // between two joins of the threads
constexpr double kLeastShare = 1e-20;  // of a block's largest weight: less would make subnormal products

void pack_for_gram(const GramPacking<double>& job) { pack_doubles(job); }
void pack_for_gram(const GramPacking<float>& job) { pack_singles(job); }
void add_packed_gram(const GramBand<double>& job) { add_band_of_doubles(job); }
void add_packed_gram(const GramBand<float>& job) { add_band_of_singles(job); }

// Sums blocks of rows. Threads first pack whole blocks, then share out bands of the Gram matrix, so each
// entry adds the same blocks in the same order however many threads there are. Floats are centred first,
// because the nodes' means are the largest part of their products and would take most of the digits.
template <class Scalar>
class MomentSums {
 public:
  MomentSums(const HiddenRows& rows, Indices chosen, const MatrixView& targets, const VectorView& weights,
             const Runtime& runtime)
      : rows_(rows),
        chosen_(std::move(chosen)),
        targets_(targets),
        weights_(weights),
        runtime_(runtime),
        nodes_(rows.layer().nodes()),
        length_(kLine * ceil_div(nodes_, kLine)),
        centre_(choose_centre()),
        products_(Matrix::Zero(padded(length_), length_)),
        sums_(Matrix::Zero(rows.layer().stride(), targets.rows() + 1)),
        errors_(Vector::Zero(length_)) {}

  Moments run() {
    const Index count = ceil_div(chosen_.size(), kGramDepth);
    const Index together =
        std::min(count, runtime_.threads() == 1 ? 1 : kBlocksPerThread * runtime_.threads());
    std::vector<Block> blocks(together);
    for (Index first = 0; first < count; first += together) {
      blocks.resize(std::min(together, count - first));
      runtime_.parallel_for(Index(blocks.size()),
                            [&](Index k) { pack((first + k) * kGramDepth, blocks[k]); });
      add(blocks);
    }
    return uncentre();
  }

 private:
  using Column = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  static constexpr bool kSingle = std::is_same_v<Scalar, float>;
  static constexpr Index kLine = 64 / sizeof(Scalar);

  struct Block {
    Column packed;  // sqrt(w / unit) (h - centre)
    Index depth;
    double unit;
    Matrix sums;  // of w h (y', 1)
    double squares;
  };

  Column choose_centre() const {
    const Index count = std::min(kCentreRows, chosen_.size());
    if (!kSingle || count == 0) return Column::Zero(length_);
    const Indices spaced = chosen_(Eigen::seqN(0, count, chosen_.size() / count));
    const SingleMatrix hidden = rows_.gather_single(spaced);
    Eigen::VectorXf total = Eigen::VectorXf::Zero(length_);
    for (Index k = 0; k < count; ++k) total += hidden.col(k).head(length_);
    return (total / float(count)).template cast<Scalar>();
  }

  void pack(Index first, Block& block) const {
    const auto members = chosen_.segment(first, std::min(kGramDepth, chosen_.size() - first));
    const Index outputs = targets_.rows(), tile = tile_columns(rows_.layer().stride());
    block.packed.resize(length_ * kGramPitch);
    block.depth = members.size();
    block.unit = weights_(members).maxCoeff();
    block.sums.setZero(sums_.rows(), sums_.cols());
    block.squares = 0;
    Column roots(block.depth);
    Matrix factors(outputs + 1, block.depth);
    for (Index k = 0; k < block.depth; ++k) {
      const double weight = weights_[members[k]], share = weight / block.unit;
      roots[k] = kSingle && share < kLeastShare ? 0 : Scalar(std::sqrt(share));
      factors.col(k).head(outputs) = weight * targets_.col(members[k]);
      factors(outputs, k) = weight;
      block.squares += factors.col(k).head(outputs).dot(targets_.col(members[k]));
    }
    Matrix hidden;
    for (Index k = 0; k < block.depth; k += tile) {
      const Index count = std::min(tile, block.depth - k);
      const auto pack_tile = [&](const auto& columns) {
        pack_for_gram(GramPacking<Scalar>{{columns.data(), columns.rows()},
                                          centre_.data(),
                                          &roots[k],
                                          block.packed.data(),
                                          length_,
                                          k,
                                          count});
      };
      if constexpr (kSingle) {
        const SingleMatrix rounded = rows_.gather_single(members.segment(k, count));
        pack_tile(rounded);
        hidden.resize(sums_.rows(), count);
        widen_columns(rounded, hidden);
      } else {
        hidden = rows_.gather(members.segment(k, count));
        pack_tile(hidden);
      }
      tile_add_outer(hidden, factors.middleCols(k, count), block.sums);
    }
  }

  void add(const std::vector<Block>& blocks) {
    const Index bands = ceil_div(length_, kGramBand);
    const Index worth_a_thread =
        1 + 2'000'000 / (kGramBand * (length_ + 1) * blocks[0].depth * Index(blocks.size()));
    runtime_.parallel_ranges(bands, worth_a_thread, [&](Index start, Index count) {
      for (Index task = start; task < start + count; ++task) {
        const Index top = (bands - 1 - task) * kGramBand,
                    height = std::min(kGramBand, length_ - top);  // longest first
        const auto diagonal = products_.diagonal().segment(top, height);
        for (const Block& block : blocks) {
          const Vector before = diagonal;
          add_packed_gram(GramBand<Scalar>{block.packed.data(),
                                           block.depth,
                                           block.unit,
                                           {products_.data(), products_.rows()},
                                           top,
                                           top + height});
          const double share = std::sqrt(double(block.depth) / kGramDepth);
          for (Index j = 0; kSingle && j < height; ++j) {
            errors_[top + j] = std::hypot(errors_[top + j], share * (diagonal[j] - before[j]));
          }
        }
      }
    });
    for (const Block& block : blocks) {
      sums_ += block.sums;
      squares_ += block.squares;
    }
  }

  // With s = sum w h and W = sum w,  sum w h h' = sum w (h - c)(h - c)' + c s' + (s - W c) c'.
  Moments uncentre() const {
    const Index size = nodes_ + 1, outputs = targets_.rows();
    const Vector c = centre_.head(nodes_).template cast<double>(), s = sums_.col(outputs).head(size);
    const Vector shift = s.head(nodes_) - s[nodes_] * c;
    Moments moments{Matrix::Zero(size, size), sums_.topLeftCorner(size, outputs), squares_,
                    Vector::Zero(size)};
    for (Index j = 0; j < nodes_; ++j) {
      const Index below = nodes_ - j;
      moments.gram.col(j).segment(j, below) =
          products_.col(j).segment(j, below) + s[j] * c.tail(below) + c[j] * shift.tail(below);
    }
    moments.gram.row(nodes_) = s;
    if (kSingle) {
      moments.rounding.head(nodes_) = kSumError * std::sqrt(double(nodes_)) * errors_.head(nodes_) +
                                      s[nodes_] * (kLeastVariation * c).cwiseAbs2();
    }
    return moments;
  }

  const HiddenRows& rows_;
  Indices chosen_;
  const MatrixView& targets_;
  const VectorView& weights_;
  const Runtime& runtime_;
  Index nodes_, length_;
  Column centre_;
  Matrix products_, sums_;
  double squares_ = 0;
  Vector errors_;  // the blocks' diagonals, added as independent errors add
};

}  // namespace

Matrix Moments::safe_gram() const {
  Matrix safe = gram;
  safe.diagonal() += rounding;
  return safe;
}

// planes' gram planes is twice what the lower triangle gives, less the diagonal's part.
double Moments::squared_error(const MatrixView& planes) const {
  const Matrix wide = pad_rows(planes.transpose(), round_up(planes.cols(), 8));
  Matrix product(wide.rows(), wide.cols());
  tile_pairs(Pairing::product, wide, gram, product);
  const double quadratic =
      2 * wide.cwiseProduct(product).sum() - planes.rowwise().squaredNorm().dot(gram.diagonal());
  return std::max(0.0, squares - 2 * planes.cwiseProduct(cross).sum() + quadratic);
}

void require_targets(Index rows, const MatrixView& targets, const VectorView& weights) {
  require(targets.cols() == rows && weights.size() == rows, "Each row needs its targets and a weight.");
  require(targets.allFinite(), "The targets must be finite.");
  require(weights.allFinite() && (weights.array() >= 0).all(),
          "The weights must be finite and not negative.");
}

Moments sum_moments(const HiddenRows& rows, const IndicesView& chosen, const MatrixView& targets,
                    const VectorView& weights, const Runtime& runtime) {
  std::vector<Index> counted;
  std::copy_if(chosen.begin(), chosen.end(), std::back_inserter(counted),
               [&](Index i) { return weights[i] > 0; });
  if (rows.single()) return MomentSums<float>(rows, as_indices(counted), targets, weights, runtime).run();
  return MomentSums<double>(rows, as_indices(counted), targets, weights, runtime).run();
}

}  // namespace rockelm
