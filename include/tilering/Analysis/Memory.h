//===- Memory.h - Which memory an op touches --------------------*- C++ -*-===//
//
// The root of a view, a partition or a tensor map is the allocation that it
// points into: a kernel argument, a `tma.alloc` or a `ring.create`. A value
// that control flow chooses has several, and all stages of a buffer share one.
// So does all dynamic shared memory. A peer's buffer counts as the block's own,
// since the peer runs the same program. A pointer that comes out of memory has
// the roots of all those of its type that went in. If it is untyped it may also
// be from the host, and all such pointers share one more root.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_ANALYSIS_MEMORY_H
#define TILERING_ANALYSIS_MEMORY_H

#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Dialect/Tma/IR/Fields.h"

namespace tilering {

/// Returns the values that may become `value` unchanged: through a loop, a
/// branch, a select or a capture.
llvm::SmallVector<mlir::Value> getForwardedValues(mlir::Value value);

/// Returns true if `use` puts a pointer into an aggregate, memory or an
/// integer.
bool stowsPointer(mlir::OpOperand &use);

/// Returns true if `root` stands for global memory.
bool isGlobal(mlir::Value root);

/// Returns true if `op` reads, or makes a view, without heeding any bounds. The
/// program may have guarded it by an assertion.
bool isUnmasked(mlir::Operation *op);

struct Access {
  mlir::Value root;
  bool isWrite;
};

/// Finds and remembers roots. Ops may be added while it lives, but not erased.
class MemoryRoots {
public:
  llvm::SmallVector<mlir::Value, 1> get(mlir::Value value);

  /// Returns the reads and writes that `op` itself declares on its operands.
  llvm::SmallVector<Access, 2> getAccesses(mlir::Operation *op);

private:
  /// Returns the pointers into whose memory `pointer` points directly.
  llvm::SmallVector<tma::Field> getParents(tma::Field pointer);
  /// Fills the next three members, for the kernel that holds `op`.
  void scanKernel(mlir::Operation *op);

  std::optional<llvm::DenseMap<mlir::Type, llvm::SmallVector<tma::Field>>>
      stowed;
  mlir::Value dynamicMemory, hostMemory;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 1>> cache;
};

/// The ops within one op that read and write each root, in program order.
class MemoryUses {
public:
  MemoryUses(mlir::Operation *scope, MemoryRoots &roots);

  llvm::ArrayRef<mlir::Operation *> getReaders(mlir::Value root) const;
  llvm::ArrayRef<mlir::Operation *> getWriters(mlir::Value root) const;

private:
  using OpsByRoot =
      llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Operation *>>;
  OpsByRoot readers, writers;
};

/// Where in a kernel the atomics are that acquire, which no load may overtake.
class AcquireOrder {
public:
  explicit AcquireOrder(tile::KernelOp kernel);

  /// Returns true if one of them may run before `op`.
  bool mayPrecede(mlir::Operation *op) const;

private:
  /// The first statement of the kernel's body that holds one.
  mlir::Operation *first = nullptr;
};

/// Returns true if `op` has regions that are parts of the program, as a
/// combiner is not.
bool isControlFlow(mlir::Operation *op);

/// Returns true if `op`, or an op inside it, `matches`.
bool holds(mlir::Operation *op,
           llvm::function_ref<bool(mlir::Operation *)> matches);

/// Returns true if `kernel` has no op of the `ring` or the `tma` dialect.
bool isSequential(tile::KernelOp kernel);

/// The operands of a copy into shared memory that reports to an mbarrier.
struct SignalledCopy {
  mlir::Value view, mbarrier;
};
std::optional<SignalledCopy> getSignalledCopy(mlir::Operation *op);

/// Returns true if `op` reaches shared memory through the copy engine or
/// `wgmma`, and not through its threads' own loads and stores.
bool usesAsyncProxy(mlir::Operation *op);

/// Returns true if `op` may still use its operands after it has returned.
bool outlastsIssue(mlir::Operation *op);

/// Returns true if the writes of `op` need no order against its own earlier
/// ones: each thread writes the same places again, or the updates commute.
bool mayRepeatFreely(mlir::Operation *op);

/// If `op` waits for products, returns how many it leaves unfinished.
std::optional<int64_t> getPendingProducts(mlir::Operation *op);

/// Returns true for an mbarrier, and for stages that hold one.
bool holdsMBarrier(mlir::Type type);

/// Emits an error unless every view, map and tensor in `kernel` has a layout.
mlir::LogicalResult requireLayouts(tile::KernelOp kernel);

/// Returns the bytes that the copies of a buffer take, one for each instance.
int64_t getFootprint(tma::AllocOp alloc);

/// Returns true if two roots are one, or were given overlapping offsets.
bool shareMemory(mlir::Value lhs, mlir::Value rhs);

} // namespace tilering

#endif // TILERING_ANALYSIS_MEMORY_H
