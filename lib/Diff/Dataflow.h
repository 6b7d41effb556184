//===- Dataflow.h - A kernel as a graph -------------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIFF_DATAFLOW_H
#define TILERING_LIB_DIFF_DATAFLOW_H

#include "Graph.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::diff {

/// What an op of the kernel came to.
struct Reading {
  mlir::Operation *op;
  Node *node;
  /// The rule that gave it that form, if any did.
  std::optional<Rule> rule;
};

/// Something that the kernel assumes of `subject`.
struct Fact {
  enum Claim : uint8_t { AtLeast, AtMost, MultipleOf, Holds };

  mlir::Operation *op;
  Claim claim;
  Node *subject;
  int64_t number = 0;
  /// Whether it is known to be true or false.
  std::optional<bool> truth = {};
};

struct Dataflow {
  tile::KernelOp kernel;
  /// Its operands are all the effects of the kernel.
  Node *root = nullptr;
  /// Null if the kernel leaves the grid to its caller.
  Node *grid = nullptr;
  llvm::DenseMap<mlir::Value, Node *> values;
  std::vector<Reading> readings;
  std::vector<Fact> facts;
  /// Values, or arrays for their addresses, and what TMA needs each to be a
  /// multiple of.
  std::vector<std::pair<Node *, int64_t>> multiples;
};

/// Translates a kernel whose calls are inlined. `numbers` gives each parameter
/// the number that it shares with its partner. Hints are read for `target`, or
/// for all if that is empty.
Dataflow buildDataflow(Graph &graph, Side side, tile::KernelOp kernel,
                       llvm::ArrayRef<unsigned> numbers,
                       llvm::StringRef target);

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_DATAFLOW_H
