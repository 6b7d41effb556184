//===- Integers.h - One form for equal integers -----------------*- C++ -*-===//
//
// A node is the sign extension of its integer to 64 bits, so true is -1 and it
// has no type. A signed cast to a wider type is then nothing at all. Narrow
// arithmetic is done in 64 bits and wrapped, unless its range shows that it
// fits.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIFF_INTEGERS_H
#define TILERING_LIB_DIFF_INTEGERS_H

#include "Graph.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tilering::diff {

/// Builds the nodes of integers. Each `width` is that of the op's type.
class Integers {
public:
  explicit Integers(Graph &graph) : graph(graph) {}

  Node *getConstant(int64_t value);
  /// Narrows what is known of `node`, and returns it or the constant that it
  /// is.
  Node *bound(Node *node, const llvm::ConstantRange &range);
  Node *boundByType(Node *node, mlir::Type type);

  Node *add(Node *lhs, Node *rhs, int64_t rhsFactor = 1);
  Node *multiply(Node *lhs, Node *rhs);
  /// Returns where the tile of number `index` starts.
  Node *getPosition(Node *index, int64_t extent);
  Node *divideUp(Node *lhs, Node *rhs, unsigned width);
  Node *select(Node *condition, Node *ifTrue, Node *ifFalse);
  Node *negate(Node *condition);

  /// Returns the result of an elementwise op, or null if it has no rule here.
  Node *translate(mlir::Operation *op, const Nodes &operands);

private:
  /// Each node times its factor, where null stands for 1.
  using Terms = llvm::SmallVector<std::pair<Node *, uint64_t>, 4>;
  Node *sum(Terms terms);
  Node *wrap(Node *value, unsigned width);
  Node *toUnsigned(Node *value, unsigned width);
  Node *divideDown(Node *lhs, Node *rhs, unsigned width);
  Node *findCeilDivision(Node *lhs, Node *rhs, unsigned width, bool roundsDown);
  Node *remainder(Node *lhs, Node *rhs);
  std::optional<bool> compareWithBounds(Node *lhs, Node *rhs, bool isSigned);
  Node *less(Node *lhs, Node *rhs, bool isSigned);
  Node *compare(mlir::arith::CmpIPredicate predicate, Node *lhs, Node *rhs);
  Node *extremum(Node *lhs, Node *rhs, bool isMin, bool isSigned);
  Node *bitwise(mlir::Operation *op, Node *lhs, Node *rhs, unsigned width);
  Node *divide(mlir::Operation *op, Node *lhs, Node *rhs, unsigned width);
  Node *applyAtWidth(mlir::Operation *op, Node *lhs, Node *rhs, unsigned width);

  Graph &graph;
};

/// Returns `node` modulo a power of two, if that is constant.
std::optional<uint64_t> findResidue(const Node *node, uint64_t modulus,
                                    unsigned depth = 4);

/// Returns the bits of an integer or of the elements of a tile, or else 0.
unsigned getIntegerWidth(mlir::Type type);

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_INTEGERS_H
