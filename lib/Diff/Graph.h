//===- Graph.h - What kernels compute, as terms -----------------*- C++ -*-===//
//
// A node stands for a value as a function of the parameters, the block, and the
// pass of each loop around it. It has no place in the program, so the names and
// the order of ops, and dead code, are gone. Loops make cycles.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIFF_GRAPH_H
#define TILERING_LIB_DIFF_GRAPH_H

#include "Findings.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/FoldingSet.h"
#include "llvm/IR/ConstantRange.h"

#include <deque>

namespace tilering::diff {

enum class Kind : uint8_t {
  // Leaves.
  Integer,
  Constant,
  Parameter,
  /// A block id or a grid size.
  Position,

  // Integers; see Integers.h.
  Sum,
  Product,
  Wrap,
  Quotient,
  Remainder,
  SignedLess,
  UnsignedLess,
  Not,

  Select,
  /// A conversion to or from floats.
  Conversion,
  /// A broadcast or a permutation, and a reshape.
  Spread,
  Reshape,

  /// One pass of a loop. Its operands are its guard, and then its bounds and
  /// its step, or its condition.
  Counter,
  /// A counter, an initial value, and the value in the next pass.
  Carried,
  /// A counter, and a value in the last pass.
  Final,
  /// The guard around it, and one more condition.
  Guard,

  /// An op that touches memory. Its first operand is what it is ordered after.
  Access,
  /// The accesses that another follows, if they are not just one.
  Order,
  /// A part of such a list, which only another part uses.
  Tokens,
  /// A guard, and an access or an assertion that takes place under it.
  Effect,
  /// A property of its user that has a rule of its own.
  Aspect,

  /// The position of a tile along each dimension of its array.
  Place,
  /// All the effects of a kernel.
  Kernel,

  Other,
};

/// The extents of a tile, without those that are 1.
using Shape = llvm::SmallVector<int64_t, 2>;

Shape squeeze(llvm::ArrayRef<int64_t> shape);
Shape getShape(mlir::Type type);

struct Node;
using Nodes = llvm::SmallVector<Node *, 3>;

/// All that tells one node from another.
struct Term {
  Kind kind = Kind::Other;
  llvm::StringRef name;
  Nodes operands = {};
  mlir::Attribute detail = {};
  bool isUnordered = false;
  /// The rule of an aspect.
  Rule rule = Rule::Computation;
  /// For a sum, what each operand is multiplied by.
  llvm::SmallVector<int64_t, 0> factors = {};

  auto getLabel() const {
    return std::tuple(llvm::to_underlying(kind), name, detail);
  }
};

struct Node : Term, llvm::FoldingSetNode {
  Node(Term term, unsigned id) : Term(std::move(term)), id(id) {}

  void Profile(llvm::FoldingSetNodeID &key) const; // NOLINT: FoldingSet's name.
  std::optional<int64_t> getInteger() const;
  bool isNonNegative() const { return range.isAllNonNegative(); }

  unsigned id;
  /// Empty if all elements are equal. Such a node is a tile of any shape.
  Shape shape;
  /// The values of an integer, sign-extended.
  llvm::ConstantRange range = llvm::ConstantRange::getFull(64);
  /// The first op of each kernel that gave the node.
  Both<mlir::LocationAttr> locations;
  /// How many loops deep the passes are on which it may depend.
  unsigned depth = 0;
  /// Which op of the latest round gave it first.
  unsigned step = 0;
  /// Equal for terms that differ only in their details, or in what they follow.
  size_t outline = 0;
  /// Equal for nodes that compute the same, after `findClasses`.
  unsigned group = 0;
};

/// Holds the nodes of both kernels. Equal terms are one node, so what one
/// kernel assumes of a value holds in the other too.
class Graph {
public:
  explicit Graph(mlir::MLIRContext *context) : context(context) {}

  mlir::MLIRContext *getContext() const { return context; }
  std::deque<Node> &getNodes() { return nodes; }

  /// Starts to translate both kernels, maybe once more.
  void startRound() { firstStepOfRound = ++step; }
  /// Says which op the nodes from now on come from.
  void setOrigin(Side side, mlir::Location loc);
  /// Only the first op of a round to give a node can narrow its range. So all
  /// the ops that use it, in either kernel, decide by the same range.
  void narrow(Node *node, const llvm::ConstantRange &range) const;

  Node *get(Term term, Shape shape = {});
  /// Its shape is that of its operands.
  Node *getElementwise(Term term);
  /// Returns a new node, to which operands may still be added.
  Node *create(Term term, Shape shape = {});
  Node *getAspect(Rule rule, llvm::StringRef name, mlir::Attribute detail,
                  Nodes operands = {});

  /// Makes dimension `i` of `tile` the result's `dims[i]`, and repeats it along
  /// the others.
  Node *spread(Node *tile, llvm::ArrayRef<int64_t> dims, const Shape &shape);
  Node *reshape(Node *tile, const Shape &shape);
  /// Builds an elementwise op, before any broadcast that all its tiles share.
  Node *applyToElements(Nodes operands,
                        llvm::function_ref<Node *(Nodes)> build);

  /// Records that a rule has changed the form of the op being translated.
  void note(Rule rule) { noted = rule; }
  std::optional<Rule> takeNote() { return std::exchange(noted, std::nullopt); }

private:
  mlir::MLIRContext *context;
  std::deque<Node> nodes;
  llvm::FoldingSet<Node> known;
  unsigned step = 0, firstStepOfRound = 0;
  Side side = Old;
  mlir::LocationAttr loc;
  std::optional<Rule> noted;
};

/// Returns a few words about `node`, for a finding.
std::string describe(const Node *node);

} // namespace tilering::diff

#endif // TILERING_LIB_DIFF_GRAPH_H
