//===- WgmmaQueue.h - One warp's matrix products in flight ------*- C++ -*-===//
//
// A product reads shared memory when some warp of the warpgroup waits for it,
// and writes a warp's accumulators when that warp does. They hold poison
// meanwhile.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_MACHINE_WGMMAQUEUE_H
#define TILERING_LIB_SIM_MACHINE_WGMMAQUEUE_H

#include "Machine/MatrixTile.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>

namespace tilering::sim {

/// What a descriptor selects: the 16-byte rows of 8x8 core matrices. Each
/// panel is two core matrices, one after the other along k.
struct SharedMatrix {
  static constexpr unsigned chunkBytes = 16;
  static constexpr unsigned chunksPerPanel = 16;

  std::vector<const uint8_t *> chunks;
  /// Whether a chunk runs along m or n rather than along k.
  bool isTransposed = false;
  unsigned swizzleWidth = 0;
};

/// What a `wgmma.mma_async` says without reading a register.
struct WgmmaForm {
  Type aType;
  Type bType;
  AccumulatorFormat accumulatorFormat;
  unsigned depth;
  bool isNegated;
  llvm::SmallVector<Register> accumulators;
  /// Empty if A is in shared memory.
  llvm::SmallVector<Register> aFragment;
};

/// Products are numbered in the order of their issue.
class WgmmaQueue {
public:
  explicit WgmmaQueue(llvm::MutableArrayRef<Row> registers)
      : registers(registers) {}

  /// Only the lanes in `accumulating` add to their accumulators' values.
  void issue(const WgmmaForm &form, SharedMatrix a, SharedMatrix b,
             LaneMask accumulating);
  void commitGroup() { ++numGroups; }

  /// Notes a `mov`. If `from` is in flight, its result will reach `to` as well:
  /// compilers emit such moves, and ptxas gives both the same register.
  void forward(Register from, Register to);

  uint64_t getNumIssued() const { return numRetired + products.size(); }
  /// Counts the products of all committed groups but the `newest` last ones.
  uint64_t countProductsBefore(uint64_t newest) const;
  bool hasRetired(uint64_t count) const { return numRetired >= count; }

  /// Makes the first `count` products read their operands.
  void compute(uint64_t count);
  /// Makes the first `count` products write their results.
  void retire(uint64_t count);

private:
  /// One accumulator register of a product that has not retired.
  struct Future {
    uint64_t product;
    unsigned index;
  };

  struct Product {
    const WgmmaForm *form;
    SharedMatrix a;
    SharedMatrix b;
    LaneMask accumulating;
    uint64_t group;
    /// Read at the issue. Triton rewrites these registers while the product is
    /// in flight, and counts on ptxas to keep the two values apart.
    std::vector<Row> aFragment;
    std::vector<Row> sums;
    /// Where each of `sums` starts from, if that was in flight at the issue.
    std::vector<std::optional<Future>> inputs;
  };

  Product &getProduct(uint64_t number) { return products[number - numRetired]; }
  void computeProduct(Product &product);

  llvm::MutableArrayRef<Row> registers;
  std::deque<Product> products;
  llvm::DenseMap<Register, Future> futures;
  uint64_t numGroups = 0;
  uint64_t numComputed = 0;
  uint64_t numRetired = 0;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_WGMMAQUEUE_H
