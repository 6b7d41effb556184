//===- Tma.h - The tma dialect ----------------------------------*- C++ -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMA_H
#define TILERING_DIALECT_TMA_IR_TMA_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "tilering/Dialect/Tma/IR/Carriers.h"
#include "tilering/Dialect/Tma/IR/MapOptions.h"
#include "tilering/Dialect/Tma/IR/Traits.h"
#include "tilering/Interfaces/ThreadGroup.h"
#include "tilering/Layout/SharedLayout.h"

#include "tilering/Dialect/Tma/IR/TmaDialect.h.inc"
#include "tilering/Dialect/Tma/IR/TmaEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "tilering/Dialect/Tma/IR/TmaTypes.h.inc"

namespace tilering::tma {

/// The caches, which a prefetch changes.
struct CacheResource : mlir::SideEffects::Resource::Base<CacheResource> {
  llvm::StringRef getName() final { return "Cache"; }
};

/// The alignment of the widest swizzle, and so of dynamic shared memory.
inline constexpr int64_t maxAlignment = 1024;

inline constexpr int64_t maxStages = 1 << 16;

/// The most bytes that one phase of an mbarrier can expect.
inline constexpr int64_t maxPhaseBytes = (1 << 20) - 1;

/// Tensor copies take signed 32-bit coordinates. An array's extents stay this
/// far below their limit so that a whole tile fits past the array's end.
inline constexpr int64_t maxArrayExtent =
    (int64_t{1} << 31) - 2 * maxTileElements;

/// The multiple of bytes that a tensor map's address and strides must be.
inline constexpr int64_t arrayAlignment = 16;

/// Returns true for the types that arrays and views can hold.
bool isStorable(mlir::Type elementType);

/// Returns the block's own pointer that a `!tma.cluster` corresponds to, and
/// any other type as it is.
mlir::Type dropCluster(mlir::Type type);

/// Returns the elements of a `!tma.ptr`, in any block, or of a `!tma.local`.
mlir::Type getPointeeType(mlir::Type pointer);

/// Returns false if `type` is or holds a view that has no layout.
bool hasLayouts(mlir::Type type);

/// Returns true if `type` is a map, a memref or any kind of pointer, or an
/// aggregate that holds one.
bool holdsPointer(mlir::Type type);

/// Returns `part` with the order and the swizzle of `whole`, or null if it
/// cannot have them.
ViewType withLayoutOf(ViewType part, ViewType whole);

/// Returns the one dimension along which `view`, which has a layout and more
/// than one element, falls into contiguous parts.
int64_t getOutermostDim(ViewType view);

/// Returns true if `op` gives its block a way into another.
bool reachesPeers(mlir::Operation *op);

/// Returns true if `op` is a barrier of the cluster, or half of one.
bool isClusterBarrier(mlir::Operation *op);

/// Emits an error if `op` is inside an election.
mlir::LogicalResult verifyRunsInAllThreads(mlir::Operation *op);

/// Checks the rank and the size of a tile.
mlir::LogicalResult
verifyTileShape(llvm::function_ref<mlir::InFlightDiagnostic()> emitError,
                llvm::ArrayRef<int64_t> shape);

mlir::LogicalResult
verifyStageCount(llvm::function_ref<mlir::InFlightDiagnostic()> emitError,
                 int64_t count);

/// Returns why the types alone forbid `map` on `array`, or nothing.
std::optional<std::string> findTensorMapObstacle(mlir::MemRefType array,
                                                 MapType map);

/// Returns the bits of a corner or an offset of an im2col map.
unsigned getIm2colBits(int64_t spatialRank);

/// Returns the dimensions of a tile, innermost first: one with a stride of 1 if
/// there is one, then the others from last to first. `tileDims` gives the
/// dimension of `array` that each of them is.
llvm::SmallVector<int64_t> getTileOrder(mlir::MemRefType array,
                                        llvm::ArrayRef<int64_t> tileDims);

/// Returns why the types alone forbid a tensor map from `array` to `view`, or
/// nothing if they allow one.
std::optional<std::string>
findTensorMapObstacle(mlir::MemRefType array, ViewType view,
                      llvm::ArrayRef<int64_t> tileDims);

/// The size and the alignment of what a pointer into the block's shared memory
/// points to. Views must have layouts.
int64_t getNumBytes(mlir::Type buffer);
int64_t getAlignment(mlir::Type buffer);

/// Parses and prints `128x64xf16 order [1, 0] swizzle 128`.
mlir::ParseResult parseTile(mlir::AsmParser &parser, ViewType &view);
void printTile(mlir::AsmPrinter &printer, ViewType view);

/// Parses and prints `4 x [128x64xf16, mbarrier]`.
mlir::ParseResult parseStages(mlir::AsmParser &parser, int64_t &count,
                              llvm::SmallVectorImpl<mlir::Type> &fields);
void printStages(mlir::AsmPrinter &printer, int64_t count,
                 llvm::ArrayRef<mlir::Type> fields);

class SignallingCopyOpInterface;

/// Checks that the destination and the mbarrier of `op` can be in one block.
mlir::LogicalResult verifySignallingCopy(SignallingCopyOpInterface op);

} // namespace tilering::tma

#include "tilering/Dialect/Tma/IR/TmaInterfaces.h.inc"

#define GET_OP_CLASSES
#include "tilering/Dialect/Tma/IR/TmaOps.h.inc"

#endif // TILERING_DIALECT_TMA_IR_TMA_H
