//===- DataflowBuilder.h - Makes the graph of a kernel ----------*- C++ -*-===//

#ifndef TILERING_LIB_DIFF_DATAFLOWBUILDER_H
#define TILERING_LIB_DIFF_DATAFLOWBUILDER_H

#include "Dataflow.h"
#include "Integers.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Analysis/Memory.h"
#include "llvm/ADT/MapVector.h"

namespace tilering::diff {

/// What program order puts the next access after.
struct History {
  /// By root, its last writes since the barrier. Null stands for the output.
  llvm::MapVector<mlir::Value, Node *> writes;
  /// The last op that is ordered against all memory.
  Node *barrier;

  Node *get(mlir::Value root) const {
    Node *last = writes.lookup(root);
    return last ? last : barrier;
  }
};

class DataflowBuilder {
public:
  DataflowBuilder(Graph &graph, Side side, llvm::StringRef target)
      : graph(graph), integers(graph), side(side), target(target),
        builder(graph.getContext()) {}

  Dataflow build(tile::KernelOp kernel, llvm::ArrayRef<unsigned> numbers);

private:
  // Dataflow.cpp
  Node *get(mlir::Value value) const { return flow.values.at(value); }
  Nodes get(mlir::ValueRange values) const;
  Nodes get(mlir::OperandRange values) const {
    return get(mlir::ValueRange(values));
  }
  void bind(mlir::Value value, Node *node);
  void bindResults(mlir::Operation *op, Node *node);
  /// Returns the operands of the block's terminator.
  Nodes translate(mlir::Block &block);
  void translate(mlir::Operation *op);
  Node *translateValue(mlir::Operation *op);
  void translateCombination(mlir::Operation *op, int64_t dim);
  void translateFact(tile::AssumeOp assume);

  // Operations.cpp
  Term getTerm(mlir::Operation *op, Nodes operands);
  Node *translateElementwise(mlir::Operation *op, Nodes operands);
  Node *translateProduct(tile::MmaOp mma);

  // Regions.cpp
  void translateIf(mlir::scf::IfOp op);
  void translateLoop(mlir::LoopLikeOpInterface loop);
  Node *getCounter(mlir::Operation *loop);
  Node *getGuard(Node *condition);
  void translateOpaque(mlir::Operation *op);

  // Accesses.cpp
  /// The roots that `op` and the ops in it write in program order, or nothing
  /// if any of them is ordered against all memory.
  std::optional<llvm::SetVector<mlir::Value>> findWrites(mlir::Operation *op);
  Node *join(Nodes accesses);
  Node *translateToken(tile::TokenOp token);
  /// Makes `history` a single barrier, and returns that.
  Node *joinAll();
  Node *getExtent(mlir::Value array, int64_t dim, bool isStride = false);
  Node *translateView(mlir::Operation *op);
  void addPlace(tile::CopyOpInterface copy, Term &access);
  void noteMultiples(tile::CopyOpInterface copy);
  Term getAccessTerm(mlir::Operation *op, Node *after);
  Node *addAccess(mlir::Operation *op, Term term);
  void addEffect(Node *action, mlir::Attribute place);
  void translateInProgramOrder(mlir::Operation *op);
  void translateOrdered(tile::OrderedOp op);

  Graph &graph;
  Integers integers;
  Side side;
  llvm::StringRef target;
  mlir::Builder builder;
  MemoryRoots roots;

  Dataflow flow;
  Nodes effects;
  History history{};
  /// The loops and the conditions around the op being translated.
  Node *guard = nullptr;
  /// How often each access that returns something new has occurred.
  llvm::DenseMap<Node *, int64_t> repeats;
};

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_DATAFLOWBUILDER_H
