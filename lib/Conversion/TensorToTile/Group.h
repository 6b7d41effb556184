//===- Group.h - The ops that one kernel computes ---------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TENSORTOTILE_GROUP_H
#define TILERING_LIB_CONVERSION_TENSORTOTILE_GROUP_H

#include "TensorToTile/Structured.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace tilering::fusion {

/// The attributes of a `tile.fusion`.
struct Tiling {
  /// Returns the tiling of `result` for work without a reduction. An input's
  /// rows may lie `across` another dimension than the last.
  static Tiling ofElements(mlir::Value result,
                           std::optional<int64_t> across = std::nullopt);

  llvm::SmallVector<int64_t> tile, loops;
  int64_t depth = 1;
};

/// Which elements of a tensor are needed for one element of a group's result.
struct Request {
  bool operator==(const Request &) const = default;

  static constexpr int64_t reduced = -1, computed = -2, constant = -3;
  /// For each dimension, that of the result which it follows, or one of the
  /// above.
  llvm::SmallVector<int64_t> dims;
  bool feedsProduct = false;
};

/// The positions of ops in a walk that visits users after their producers.
using Order = llvm::DenseMap<mlir::Operation *, unsigned>;

/// An op, with the producers that can be computed tile by tile along with it.
class Group {
public:
  /// Returns nothing if `root` computes no elements, or is a loop that cannot
  /// run on one tile at a time. Ops before the position `since` stay out.
  static std::optional<Group> grow(mlir::Operation *root, const Order &order,
                                   unsigned since);

  bool contains(mlir::Operation *op) const { return ops.contains(op); }

  /// Returns true if each element of the result needs at most the same element
  /// of `tensor`, which it may then overwrite.
  bool readsOnlyInPlace(mlir::Value tensor) const;

  /// Returns true if `tensor` is empty, and need not be in memory.
  bool needsOnlySizesOf(mlir::Value tensor) const {
    return tensor.getDefiningOp<mlir::tensor::EmptyOp>() &&
           !pinned.contains(tensor);
  }

  Tiling chooseTiling() const;

private:
  Group(mlir::Operation *root, const Order &order);

  void request(mlir::Value tensor, const Request &wanted);
  void requestOperands(mlir::Operation *op, const Request &wanted);
  void requestOperands(mlir::linalg::LinalgOp op, const Request &wanted);
  void pin(mlir::Value tensor);
  void takeCandidates(mlir::Operation *within);
  bool add(mlir::Operation *op);
  bool addReduction(mlir::linalg::LinalgOp op, llvm::ArrayRef<Request> wanted);
  bool addLoop(mlir::scf::ForOp loop, const Request &wanted);
  Tiling tileProduct() const;
  Tiling tileRows() const;

  mlir::Operation *root;
  const Order *order;
  unsigned since = 0;
  Request whole;
  llvm::DenseSet<mlir::Operation *> ops;
  llvm::MapVector<mlir::Value, llvm::SmallVector<Request, 1>> requests;
  /// The tensors that must be in memory.
  llvm::DenseSet<mlir::Value> pinned;
  /// The producers that are yet to be decided on, by their order.
  std::map<unsigned, mlir::Operation *> candidates;

  /// A group has products, or other reductions, or neither. `kept` holds the
  /// dimensions of the result that are the products' M and N, or that the
  /// reductions depend on.
  llvm::SmallVector<mlir::linalg::LinalgOp> products, reductions;
  llvm::SmallVector<int64_t> kept;
};

/// Returns true if every user of `op` is to compute it again: it costs nothing,
/// or no array can hold its elements.
bool isRecomputed(mlir::Operation *op);

} // namespace tilering::fusion

#endif // TILERING_LIB_CONVERSION_TENSORTOTILE_GROUP_H
