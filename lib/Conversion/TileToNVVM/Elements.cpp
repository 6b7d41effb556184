//===- Elements.cpp - Gathers, scatters and atomics -----------------------===//

#include "TileToNVVM/InlinePtx.h"
#include "TileToNVVM/LayoutEmitter.h"
#include "TileToNVVM/Movement.h"
#include "TileToNVVM/Views.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tilering;

using tile::AtomicKind;

/// LLVM's name for the scope that PTX calls `.gpu`.
static constexpr StringLiteral deviceScope = "device";
static constexpr auto relaxed = LLVM::AtomicOrdering::monotonic;

/// Calls `emit` with each register of a tile in `layout` and its place. With
/// `onlyOwner`, places are inside only for the first thread that holds them.
template <typename Adaptor>
static void forEachPlace(ThreadBuilder &b, Adaptor operands,
                         const Layout &layout, bool onlyOwner,
                         function_ref<void(int64_t, ElementPlace)> emit) {
  ArrayFields array = ArrayFields::of(b, operands.getArray().front());
  ElementPlace first{array.emitFirst(b),
                     onlyOwner
                         ? emitIsOwner(b, layout, b.getPlace())
                         : arith::ConstantIntOp::create(b, 1, /*width=*/1)};
  for (int64_t reg : llvm::seq(layout.getSize(Axis::Register))) {
    ElementPlace place = first;
    for (auto [dim, index] : llvm::enumerate(operands.getIndices()))
      place.advance(b, array, dim, index.size() == 1 ? index[0] : index[reg]);
    if (!operands.getMask().empty())
      place.require(b, operands.getMask()[reg]);
    emit(reg, place);
  }
}

static Value emitZero(ThreadBuilder &b, Type tile) {
  return arith::ConstantOp::create(b,
                                   b.getZeroAttr(getElementTypeOrSelf(tile)));
}

static Results lowerGather(ThreadBuilder &b, tile::GatherOp op,
                           Registers<tile::GatherOp> operands) {
  Value padding =
      op.getPadding() ? operands.getPadding()[0] : emitZero(b, op.getType());
  SmallVector<Value> registers;
  forEachPlace(b, operands, getLayoutOf(op), /*onlyOwner=*/false,
               [&](int64_t, ElementPlace place) {
                 llvm::append_range(
                     registers,
                     emitLoadIf(b, place.isInside, place.pointer, padding, 1));
               });
  return {registers};
}

static Results lowerScatter(ThreadBuilder &b, tile::ScatterOp op,
                            Registers<tile::ScatterOp> operands) {
  forEachPlace(b, operands, getLayoutOf(op.getTile()), /*onlyOwner=*/true,
               [&](int64_t reg, ElementPlace place) {
                 emitStoreIf(b, place.isInside, place.pointer,
                             operands.getTile()[reg]);
               });
  return {};
}

static LLVM::AtomicBinOp getOperation(AtomicKind kind, bool isFloat) {
  using enum LLVM::AtomicBinOp;
  switch (kind) {
  case AtomicKind::Add:
    return isFloat ? fadd : add;
  case AtomicKind::Min:
    return min;
  case AtomicKind::Max:
    return max;
  case AtomicKind::UMin:
    return umin;
  case AtomicKind::UMax:
    return umax;
  case AtomicKind::And:
    return _and;
  case AtomicKind::Or:
    return _or;
  case AtomicKind::Xor:
    return _xor;
  case AtomicKind::Exchange:
    return xchg;
  }
  llvm_unreachable("unknown kind of atomic");
}

static Type getBitsOf(Type type) {
  return IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth());
}

/// Takes and returns integers.
static Value emitCompareAndSwap(ThreadBuilder &b, Value pointer, Value expected,
                                Value value) {
  Value outcome = LLVM::AtomicCmpXchgOp::create(b, pointer, expected, value,
                                                relaxed, relaxed, deviceScope);
  return LLVM::ExtractValueOp::create(b, outcome, 0);
}

/// PTX has no atomic minimum or maximum of floats. The loop that LLVM would
/// make of one starts with a plain load, which races with the other updates.
static Value emitFloatExtremum(ThreadBuilder &b, AtomicKind kind, Value pointer,
                               Value value) {
  Type type = value.getType(), bits = getBitsOf(type);
  Value first = LLVM::LoadOp::create(
      b, bits, pointer, type.getIntOrFloatBitWidth() / 8, /*isVolatile=*/false,
      /*isNonTemporal=*/false, /*isInvariant=*/false,
      /*isInvariantGroup=*/false, relaxed, deviceScope);
  auto attempt = [&](OpBuilder &, Location, ValueRange guess) {
    Value old = LLVM::BitcastOp::create(b, type, guess.front());
    Value extremum = kind == AtomicKind::Min
                         ? arith::MinNumFOp::create(b, old, value).getResult()
                         : arith::MaxNumFOp::create(b, old, value).getResult();
    Value found = emitCompareAndSwap(
        b, pointer, guess.front(), LLVM::BitcastOp::create(b, bits, extremum));
    scf::ConditionOp::create(b,
                             arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                                   found, guess.front()),
                             found);
  };
  auto retry = [&](OpBuilder &, Location, ValueRange found) {
    scf::YieldOp::create(b, found);
  };
  auto loop = scf::WhileOp::create(b, bits, first, attempt, retry);
  return LLVM::BitcastOp::create(b, type, loop.getResult(0));
}

/// Emits a relaxed update, and returns the old value. `expected` may be null.
static Value emitUpdate(ThreadBuilder &b, AtomicKind kind, Value pointer,
                        Value value, Value expected) {
  Type type = value.getType();
  bool isFloat = isa<FloatType>(type);
  if (isFloat && (kind == AtomicKind::Min || kind == AtomicKind::Max))
    return emitFloatExtremum(b, kind, pointer, value);
  if (!expected)
    return LLVM::AtomicRMWOp::create(b, getOperation(kind, isFloat), pointer,
                                     value, relaxed, deviceScope);
  expected = b.createOrFold<LLVM::BitcastOp>(getBitsOf(type), expected);
  value = b.createOrFold<LLVM::BitcastOp>(getBitsOf(type), value);
  return b.createOrFold<LLVM::BitcastOp>(
      type, emitCompareAndSwap(b, pointer, expected, value));
}

/// A fence orders what its thread has seen, and a barrier lets each thread see
/// what all the others did.
static Results lowerAtomic(ThreadBuilder &b, tile::AtomicOp op,
                           Registers<tile::AtomicOp> operands) {
  const Layout &layout = getLayoutOf(op);
  auto emitFence = [&] {
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acq_rel, deviceScope);
  };
  if (op.releases()) {
    tma::SyncOp::create(b, tma::Scope::Group);
    emitFence();
  }

  Value zero = emitZero(b, op.getType());
  SmallVector<Value> old;
  forEachPlace(
      b, operands, layout, /*onlyOwner=*/true,
      [&](int64_t reg, ElementPlace place) {
        auto update = [&](OpBuilder &, Location) {
          scf::YieldOp::create(
              b, emitUpdate(
                     b, op.getKind(), place.pointer, operands.getValue()[reg],
                     op.getExpected() ? operands.getExpected()[reg] : Value()));
        };
        auto skip = [&](OpBuilder &, Location) {
          scf::YieldOp::create(b, zero);
        };
        old.push_back(
            scf::IfOp::create(b, place.isInside, update, skip).getResult(0));
      });

  if (op.acquires())
    emitFence();
  if (op.getScratch())
    return {emitTransit(b, old, layout, layout, operands.getScratch().front())};
  if (op.acquires())
    tma::SyncOp::create(b, tma::Scope::Group);
  return {old};
}

static std::optional<StringRef> findFault(tile::AtomicOp op) {
  const Layout *layout = tile::getLayout(op.getType());
  if (!layout || *layout != layout->dropRepeatedRegisters())
    return "it is not of a tile that each thread holds once";
  return findScratchFault(op);
}

void tilering::addElementLowerings(Lowerings &lowerings) {
  lowerings.add(lowerAtomic, findFault).add(lowerGather).add(lowerScatter);
}
