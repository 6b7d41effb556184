//===- CheckPointers.cpp - Limits of pointers and helpers -----------------===//

#include "CheckPointers.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tilering/Analysis/Memory.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

static constexpr uint64_t maxLocalBytes = 512 * 1024;

static bool belongsToKernel(Type type) {
  return isa<TensorType>(type) ||
         isa<TileDialect, ring::RingDialect>(type.getDialect());
}

/// A helper that stays a function has no share in the kernel's tiles, rings and
/// launch.
static LogicalResult checkOpInHelper(Operation *op, HelperOp helper) {
  if (llvm::none_of(op->getOperandTypes(), belongsToKernel) &&
      llvm::none_of(op->getResultTypes(), belongsToKernel) &&
      !isa<tma::TensorMapOp>(op) &&
      (!isa_and_nonnull<TileDialect, ring::RingDialect>(op->getDialect()) ||
       isa<AssertOp, HelperOp, HelperReturnOp, PrintOp>(op)))
    return success();
  InFlightDiagnostic error =
      op->emitOpError("cannot be in a helper that is not inlined, which can "
                      "have no tiles or rings and must be passed its maps");
  error.attachNote(helper.getLoc()) << "the call is here";
  return error;
}

static LogicalResult checkSignature(HelperOp helper) {
  for (Type type :
       llvm::concat<Type>(helper.getOperandTypes(), helper.getResultTypes())) {
    // PTX has no parameter of no bytes.
    bool isEmpty = tma::isAggregate(type) && tma::fitsLimits(type) &&
                   tma::getExtent(type).bytes == 0;
    if (isEmpty || belongsToKernel(type))
      return helper.emitError()
             << "a helper that is not inlined cannot take or return a " << type;
  }
  return success();
}

/// Returns the threads that run `op`: 0 for one, 1 for one in each warp, and 2
/// for all.
static int getWidth(Operation *op) {
  auto elect = op->getParentOfType<tma::ElectOp>();
  return !elect ? 2 : elect.getScope() == tma::Scope::Warp;
}

/// Checks that all threads which read `local` have also written it. Otherwise
/// they would disagree about a scalar, and so about control flow.
static LogicalResult checkLocal(tma::AllocaOp local, const MemoryUses &uses) {
  if (local.getCount().value_or(1) *
          tma::getExtent(local.getType().getElementType()).bytes >
      maxLocalBytes)
    return local.emitOpError() << "needs more than a thread's " << maxLocalBytes
                               << " bytes of local memory";
  ArrayRef<Operation *> writers = uses.getWriters(local);
  ArrayRef<Operation *> readers = uses.getReaders(local);
  if (writers.empty() || readers.empty())
    return success();
  auto isNarrower = [](Operation *lhs, Operation *rhs) {
    return getWidth(lhs) < getWidth(rhs);
  };
  Operation *writer = *llvm::min_element(writers, isNarrower);
  Operation *reader = *llvm::max_element(readers, isNarrower);
  if (!isNarrower(writer, reader))
    return success();
  InFlightDiagnostic error = writer->emitOpError(
      "changes the local memory of elected threads only, but others read "
      "theirs; use shared memory");
  error.attachNote(reader->getLoc()) << "they read it here";
  return error;
}

template <typename OpT>
static LogicalResult checkIsPlain(OpT access) {
  if (!access.getVolatile_() && !access.getSyncscope() &&
      access.getOrdering() == LLVM::AtomicOrdering::not_atomic)
    return success();
  return access.emitOpError(
      "cannot be volatile or atomic inside a kernel; use 'tile.atomic'");
}

LogicalResult tile::checkPointers(KernelOp kernel) {
  MemoryRoots roots;
  std::optional<MemoryUses> uses;
  WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
    if (auto helper = op->getParentOfType<HelperOp>();
        helper && failed(checkOpInHelper(op, helper)))
      return failure();
    return TypeSwitch<Operation *, LogicalResult>(op)
        .Case(checkSignature)
        .Case([&](tma::AllocaOp local) {
          return checkLocal(local, uses ? *uses : uses.emplace(kernel, roots));
        })
        .Case(checkIsPlain<LLVM::LoadOp>)
        .Case([](LLVM::StoreOp store) {
          return success(succeeded(checkIsPlain(store)) &&
                         succeeded(tma::verifyRunsInOneThread(store)));
        })
        .Default(success());
  });
  return failure(result.wasInterrupted());
}
