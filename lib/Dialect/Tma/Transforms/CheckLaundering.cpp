//===- CheckLaundering.cpp - Peers in disguise ----------------------------===//
//
// A search goes backward from each unchecked conversion. It sums up what each
// function returns in terms of its parameters, so that a helper which is called
// with a peer's pointer in one place does not taint its other calls. It does
// not follow pointers through memory.
//
//===----------------------------------------------------------------------===//

#include "Check.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tilering/Dialect/Tma/IR/Fields.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

namespace {
using Fields = SmallVector<Field>;

/// Where a field comes from within its function.
struct Origins {
  /// A pointer into the cluster, if one was found.
  Value peer;
  Fields parameters;
};

class Tracer {
public:
  explicit Tracer(ModuleOp module);

  /// Returns a pointer into the cluster that `generic` may come from, or null.
  Value findPeer(Value generic);

private:
  Origins trace(Field start, unsigned depth);
  Origins search(Field start, unsigned depth);
  Origins traceCall(CallOpInterface call, Field result, unsigned depth);

  SymbolTableCollection symbols;
  DenseMap<Operation *, SmallVector<CallOpInterface>> callers;
  DenseMap<Field, Origins> known;
  /// For each search under way, whether it has come back to its start.
  DenseMap<Field, bool> isRecursive;
};
} // namespace

/// Deeper calls are left to the simulator.
static constexpr unsigned maxCallDepth = 256;

static bool isPeer(Value value) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(value.getType());
  return (isa<ClusterType>(value.getType()) &&
          !value.getDefiningOp<ToClusterOp>()) ||
         value.getDefiningOp<NVVM::MapaOp>() ||
         (pointer &&
          pointer.getAddressSpace() == NVVM::NVVMMemorySpace::SharedCluster);
}

/// Returns the fields that `field` is computed from in one step.
static Fields getInputs(Field field) {
  if (std::optional<Field> source = lookThroughAggregate(field))
    return {*source};
  Value value = field.first;
  auto getAll = [&](ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value input) { return Field(input, field.second); });
  };
  if (isa<BlockArgument>(value))
    return getAll(getSources(value));

  return TypeSwitch<Operation *, Fields>(value.getDefiningOp())
      .Case([&](ViewLikeOpInterface op) { return getAll(op.getViewSource()); })
      .Case<arith::SubIOp, LLVM::SubOp>([&](auto op) {
        // The distance between two pointers is in no block.
        return isa_and_nonnull<AddressOp, LLVM::PtrToIntOp>(
                   op.getRhs().getDefiningOp())
                   ? Fields()
                   : getAll(op.getLhs());
      })
      .Case<AddressOp, arith::AddIOp, arith::AndIOp, arith::ExtUIOp,
            arith::IndexCastOp, arith::IndexCastUIOp, arith::OrIOp, LLVM::AddOp,
            LLVM::AndOp, LLVM::IntToPtrOp, LLVM::OrOp, LLVM::PtrToIntOp,
            LLVM::ZExtOp>(
          [&](Operation *op) { return getAll(op->getOperands()); })
      .Default([&](Operation *) { return getAll(getSources(value)); });
}

Tracer::Tracer(ModuleOp module) {
  module.walk([&](CallOpInterface call) {
    callers[call.resolveCallableInTable(&symbols)].push_back(call);
  });
}

/// Returns the origins of `result`, with the call's operands as parameters.
Origins Tracer::traceCall(CallOpInterface call, Field result, unsigned depth) {
  auto callee = dyn_cast_or_null<FunctionOpInterface>(
      call.resolveCallableInTable(&symbols));
  Origins origins;
  if (!callee || depth == maxCallDepth)
    return origins;
  unsigned position = cast<OpResult>(result.first).getResultNumber();
  for (Block &block : callee.getFunctionBody()) {
    Operation &exit = block.back();
    if (exit.getNumSuccessors() || position >= exit.getNumOperands())
      continue;
    Origins inner =
        trace({exit.getOperand(position), result.second}, depth + 1);
    if (inner.peer)
      return inner;
    for (auto [parameter, path] : inner.parameters)
      origins.parameters.emplace_back(
          call.getArgOperands()[cast<BlockArgument>(parameter).getArgNumber()],
          path);
  }
  return origins;
}

Origins Tracer::trace(Field start, unsigned depth) {
  if (auto [entry, isNew] = known.try_emplace(start); !isNew) {
    if (auto active = isRecursive.find(start); active != isRecursive.end())
      active->second = true;
    return entry->second;
  }
  // A function that calls itself sees the origins that were found so far.
  isRecursive[start] = false;
  size_t before = 0;
  do {
    before = known[start].parameters.size();
    Origins origins = search(start, depth);
    known[start] = std::move(origins);
  } while (isRecursive[start] && !known[start].peer &&
           known[start].parameters.size() > before);
  isRecursive.erase(start);
  return known[start];
}

Origins Tracer::search(Field start, unsigned depth) {
  Origins origins;
  SetVector<Field> fields;
  fields.insert(start);
  for (size_t next = 0; next < fields.size() && !origins.peer; ++next) {
    Field field = fields[next];
    Value value = field.first;
    Block *block = value.getParentBlock();
    if (isPeer(value)) {
      origins.peer = value;
    } else if (auto call = value.getDefiningOp<CallOpInterface>()) {
      Origins returned = traceCall(call, field, depth);
      origins.peer = returned.peer;
      fields.insert_range(returned.parameters);
    } else if (isa<BlockArgument>(value) && block->isEntryBlock() &&
               isa<FunctionOpInterface>(block->getParentOp())) {
      origins.parameters.push_back(field);
    } else {
      fields.insert_range(getInputs(field));
    }
  }
  return origins;
}

Value Tracer::findPeer(Value generic) {
  SetVector<Field> fields;
  fields.insert(getField(generic));
  for (size_t next = 0; next < fields.size(); ++next) {
    Origins origins = trace(fields[next], /*depth=*/0);
    if (origins.peer)
      return origins.peer;
    for (auto [value, path] : origins.parameters) {
      auto parameter = cast<BlockArgument>(value);
      for (CallOpInterface call : callers[parameter.getOwner()->getParentOp()])
        if (parameter.getArgNumber() < call.getArgOperands().size())
          fields.insert(
              {call.getArgOperands()[parameter.getArgNumber()], path});
    }
  }
  return nullptr;
}

LogicalResult tma::checkLaundering(ModuleOp module) {
  Tracer tracer(module);
  WalkResult result = module.walk([&](FromGenericUncheckedOp op) -> WalkResult {
    Value peer = isa<ClusterType>(op.getType())
                     ? nullptr
                     : tracer.findPeer(op.getSource());
    if (!peer)
      return success();
    InFlightDiagnostic error = op.emitOpError(
        "takes a peer's pointer for this block's own; keep it a '!tma.cluster' "
        "pointer, and use the cluster form");
    error.attachNote(peer.getLoc()) << "the peer's pointer is here";
    return error;
  });
  return failure(result.wasInterrupted());
}
