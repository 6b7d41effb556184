//===- Copies.cpp - Threads that copy tiles -------------------------------===//
//
// Whether a tile's rows are aligned is found out as the kernel runs, once for
// the tile. It is then moved by vectors, or else by elements. So a copy by
// threads asks nothing of the launch.
//
//===----------------------------------------------------------------------===//

#include "TileToNVVM/InlinePtx.h"
#include "TileToNVVM/Packing.h"
#include "TileToNVVM/Patterns.h"
#include "TileToNVVM/SharedMemory.h"
#include "TileToNVVM/Views.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tilering/Analysis/ArrayWindow.h"
#include "tilering/Analysis/Scratch.h"
#include "tilering/Layout/Factors.h"
#include <numeric>

using namespace mlir;
using namespace tilering;

using arith::CmpIPredicate;

namespace {
/// Finds the elements of one tile in global memory.
class TileLocator {
public:
  /// `operands` are the op's own, converted.
  template <typename Adaptor>
  TileLocator(ThreadBuilder &b, tile::CopyOpInterface copy, Adaptor operands)
      : b(b), copy(copy), tileDims(copy.getTileDims()),
        array(ArrayFields::of(b, operands.getPartition().front())) {
    corner.pointer = array.emitFirst(b);
    for (ValueRange index : operands.getIndices())
      addIndex(index.front());
  }

  ElementPlace locate(const SplitElement &element);

  /// Returns true if neighbours along the tile's `dim` are neighbours in
  /// memory.
  bool isDenseAlong(int64_t dim) {
    return copy.hasDenseRows() && copy.getTileOrder().front() == dim &&
           !lists[tileDims[dim]];
  }

  /// Emits whether each run of `width` elements along the dense dimension is
  /// aligned, and is wholly inside or outside the array.
  Value emitHasVectors(int64_t width);

private:
  void addIndex(Value index);

  ThreadBuilder &b;
  tile::CopyOpInterface copy;
  SmallVector<int64_t> tileDims;
  ArrayFields array;
  ElementPlace corner;
  /// For each dimension of the array, one of these: how much of the tile is
  /// inside, as an `i32`, or the listed positions.
  SmallVector<Value> extents;
  SmallVector<std::optional<SharedBuffer>, 0> lists;
};
} // namespace

void TileLocator::addIndex(Value index) {
  int64_t dim = extents.size();
  Value &inside = extents.emplace_back();
  std::optional<SharedBuffer> &list = lists.emplace_back();
  if (!index.getType().isIndex()) {
    list = SharedBuffer::of(b, index);
    if (!llvm::is_contained(tileDims, dim))
      corner.advance(b, array, dim, list->emitLoad(b, emitI32(b, 0)));
    return;
  }

  // An index far outside the array must not wrap around into it.
  Value size = array.sizes[dim];
  Value extent = arith::ConstantIndexOp::create(
      b, copy.getPartition().getType().getTileShape()[dim]);
  Value wholeTiles = b.createOrFold<arith::DivUIOp>(size, extent);
  Value tiles = b.createOrFold<arith::MinUIOp>(
      index, b.createOrFold<arith::AddIOp>(
                 wholeTiles, arith::ConstantIndexOp::create(b, 1)));
  Value start = b.createOrFold<arith::MulIOp>(tiles, extent);
  if (!llvm::is_contained(tileDims, dim))
    return corner.advance(b, array, dim, start);

  corner.pointer =
      array.emitStep(b, corner.pointer,
                     b.createOrFold<arith::MulIOp>(start, array.strides[dim]));
  Value left = b.createOrFold<arith::SubIOp>(
      size, b.createOrFold<arith::MinUIOp>(start, size));
  inside = b.createOrFold<arith::IndexCastUIOp>(
      b.getI32Type(), b.createOrFold<arith::MinUIOp>(left, extent));
}

ElementPlace TileLocator::locate(const SplitElement &element) {
  ElementPlace place = corner;
  auto move = [&](int64_t dim, Value count) {
    count = b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), count);
    place.pointer = array.emitStep(
        b, place.pointer,
        b.createOrFold<arith::MulIOp>(count, array.strides[dim]));
  };
  for (auto [dim, base, offset] :
       llvm::zip_equal(tileDims, element.bases, element.offsets)) {
    Value constant = emitI32(b, offset);
    if (lists[dim]) {
      Value coordinate = b.createOrFold<arith::AddIOp>(base, constant);
      place.advance(b, array, dim, lists[dim]->emitLoad(b, coordinate));
      continue;
    }
    // In this form, an element needs no register of its own.
    Value left = b.createOrFold<arith::SubIOp>(extents[dim], base);
    place.require(
        b, b.createOrFold<arith::CmpIOp>(CmpIPredicate::sgt, left, constant));
    move(dim, base);
    move(dim, constant);
  }
  return place;
}

Value TileLocator::emitHasVectors(int64_t width) {
  int64_t dense = tileDims[copy.getTileOrder().front()];
  Value counts = extents[dense];
  for (int64_t dim : tileDims)
    if (dim != dense)
      counts = b.createOrFold<arith::OrIOp>(
          counts, b.createOrFold<arith::IndexCastOp>(b.getI32Type(),
                                                     array.strides[dim]));
  int64_t bytes = getStorageBytes(array.elementType);
  Value bits = b.createOrFold<arith::MulIOp>(counts, emitI32(b, bytes));
  bits = arith::OrIOp::create(
      b, bits, LLVM::PtrToIntOp::create(b, b.getI32Type(), corner.pointer));
  bits = arith::AndIOp::create(b, bits, emitI32(b, width * bytes - 1));
  return arith::CmpIOp::create(b, CmpIPredicate::eq, bits, emitI32(b, 0));
}

/// Emits `emitCopy` for runs of `width` elements, to be taken if the tile
/// allows them, and for single ones. Returns the values of whichever is taken.
static SmallVector<Value>
emitByAlignment(ThreadBuilder &b, TileLocator &tile, int64_t width,
                function_ref<SmallVector<Value>(int64_t)> emitCopy) {
  if (width == 1)
    return emitCopy(1);
  auto emitSide = [&](int64_t run) {
    return [&, run](OpBuilder &, Location) {
      scf::YieldOp::create(b, emitCopy(run));
    };
  };
  return scf::IfOp::create(b, tile.emitHasVectors(width), emitSide(width),
                           emitSide(1))
      .getResults();
}

template <typename Adaptor>
static Value emitPadding(ThreadBuilder &b, Adaptor operands, Type element) {
  if (!operands.getPadding().empty())
    return operands.getPadding().front();
  return arith::ConstantOp::create(b, b.getZeroAttr(element));
}

//===----------------------------------------------------------------------===//
// Between global memory and registers
//===----------------------------------------------------------------------===//

/// Returns how many of its first registers a thread can move as one vector.
static int64_t getVectorWidth(tile::CopyOpInterface copy, TileLocator &tile) {
  const Layout &layout = getLayoutOf(copy.getTile());
  int64_t dim = copy.getTileOrder().front(), width = 1;
  // Past this a tile spills anyway, and LLVM is slow on two forms of its copy.
  constexpr int64_t maxElements = 256;
  if (!tile.isDenseAlong(dim) || !getFactors(layout) ||
      layout.getSize(Axis::Register) > maxElements)
    return width;
  int64_t bytes = getStorageBytes(getElementTypeOrSelf(copy.getTile()));
  for (const Coordinates &basis : layout.getBases(Axis::Register)) {
    if (basis[dim] != width || width * bytes == maxVectorBytes)
      break;
    width *= 2;
  }
  return width;
}

static Results lowerLoad(ThreadBuilder &b, tile::LoadOp op,
                         Registers<tile::LoadOp> operands) {
  const Layout &layout = getLayoutOf(op);
  TileLocator tile(b, op, operands);
  ElementEmitter elements(b, layout, b.getPlace());
  Value padding = emitPadding(b, operands, op.getType().getElementType());
  // After a branch the whole tile is in registers at once. Pairs, as next to an
  // accumulator, do not repay that.
  int64_t width = getVectorWidth(op, tile);
  if (width == 2 && width * getStorageBytes(padding.getType()) < maxVectorBytes)
    width = 1;
  return {emitByAlignment(b, tile, width, [&](int64_t run) {
    SmallVector<Value> registers;
    for (int64_t reg = 0; reg < layout.getSize(Axis::Register); reg += run) {
      auto [pointer, isInside] = tile.locate(elements.emitSplit(reg));
      llvm::append_range(registers,
                         emitLoadIf(b, isInside, pointer, padding, run));
    }
    return registers;
  })};
}

static Results lowerStore(ThreadBuilder &b, tile::StoreOp op,
                          Registers<tile::StoreOp> operands) {
  const Layout &layout = getLayoutOf(op.getTile());
  enterIfOwner(b, layout, b.getPlace());
  TileLocator tile(b, op, operands);
  ElementEmitter elements(b, layout, b.getPlace());
  emitByAlignment(b, tile, getVectorWidth(op, tile), [&](int64_t run) {
    for (int64_t reg = 0; reg < layout.getSize(Axis::Register); reg += run) {
      auto [pointer, isInside] = tile.locate(elements.emitSplit(reg));
      emitStoreIf(b, isInside, pointer, operands.getTile().slice(reg, run));
    }
    return SmallVector<Value>();
  });
  return {};
}

//===----------------------------------------------------------------------===//
// From global to shared memory
//===----------------------------------------------------------------------===//

/// The least that `cp.async` moves.
static constexpr int64_t minAsyncBytes = 4;

/// Deals the runs of `width` elements of a view to the threads, in a loop,
/// which needs far fewer registers than its unrolled form.
static void forEachRun(ThreadBuilder &b, tile::FetchOp op, int64_t width,
                       function_ref<void(SplitElement)> emitRun) {
  tma::ViewType view = op.getTile().getType();
  ThreadPlace place = b.getPlace();
  Value thread = arith::AddIOp::create(
      b, place.lane,
      arith::MulIOp::create(b, place.warp, emitI32(b, threadsPerWarp)));
  Value first = arith::MulIOp::create(b, thread, emitI32(b, width));
  Value end = emitI32(b, llvm::product_of(view.getShape()));
  Value step =
      emitI32(b, getThreadGroup(op).getNumWarps() * threadsPerWarp * width);

  OpBuilder::InsertionGuard guard(b);
  auto loop = scf::ForOp::create(b, first, end, step);
  b.setInsertionPointToStart(loop.getBody());
  SmallVector<Value> element(view.getRank());
  Value rest = loop.getInductionVar();
  for (int64_t dim : view.getOrder()) {
    Value extent = emitI32(b, view.getShape()[dim]);
    element[dim] = b.createOrFold<arith::RemUIOp>(rest, extent);
    rest = b.createOrFold<arith::DivUIOp>(rest, extent);
  }
  emitRun({element, Coordinates(view.getRank(), 0)});
}

static Results lowerFetch(ThreadBuilder &b, tile::FetchOp op,
                          Registers<tile::FetchOp> operands) {
  tma::ViewType view = op.getTile().getType();
  int64_t inner = view.getOrder().front();
  int64_t width =
      std::gcd(maxVectorBytes / view.getElementBytes(), view.getShape()[inner]);
  int64_t bytes = width * view.getElementBytes();
  TileLocator tile(b, op, operands);
  SharedBuffer buffer = SharedBuffer::of(b, operands.getTile().front());
  Value padding = emitPadding(b, operands, view.getElementType());

  auto copyPlainly = [&](SplitElement element) {
    Value target = buffer.emitPointer(b, element.bases);
    SmallVector<Value> run;
    for (int64_t offset : llvm::seq(width)) {
      element.offsets[inner] = offset;
      auto [pointer, isInside] = tile.locate(element);
      llvm::append_range(run, emitLoadIf(b, isInside, pointer, padding, 1));
    }
    LLVM::StoreOp::create(b, packVector(b, run), target, bytes);
  };
  auto copyAsync = [&](const SplitElement &element) {
    Value target = buffer.emitPointer(b, element.bases),
          size = emitI32(b, bytes);
    auto [pointer, isInside] = tile.locate(element);
    if (padsWithZero(op)) {
      // What the source does not supply is filled with zeros.
      size = arith::SelectOp::create(b, isInside, size, emitI32(b, 0));
    } else {
      auto branch = scf::IfOp::create(b, isInside, /*withElseRegion=*/true);
      b.setInsertionPoint(branch.elseYield());
      LLVM::StoreOp::create(
          b, packVector(b, SmallVector<Value>(width, padding)), target, bytes);
      b.setInsertionPoint(branch.thenYield());
    }
    NVVM::CpAsyncOp::create(b, target, pointer, bytes,
                            bytes == maxVectorBytes
                                ? NVVM::LoadCacheModifierKind::CG
                                : NVVM::LoadCacheModifierKind::CA,
                            size);
  };

  bool mayBeAsync =
      bytes >= minAsyncBytes && (width == 1 || tile.isDenseAlong(inner));
  emitByAlignment(b, tile, mayBeAsync ? width : 1, [&](int64_t run) {
    bool isPlain = !mayBeAsync || run < width;
    if (isPlain) {
      forEachRun(b, op, width, copyPlainly);
    } else {
      forEachRun(b, op, width, copyAsync);
      NVVM::CpAsyncMBarrierArriveOp::create(
          b, emitAddress(b, operands.getMbarrier().front()), /*noinc=*/false);
    }
    // Consumers fence what `cp.async` wrote, but a store needs the fence of its
    // own thread. Only here is it known that there are any.
    if (isPlain || !padsWithZero(op))
      tma::ProxyFenceOp::create(b);
    return SmallVector<Value>();
  });
  // One lane is about to arrive for all.
  tma::SyncOp::create(b, tma::Scope::Warp);
  return {};
}

template <typename CopyOp>
static std::optional<StringRef> findFault(CopyOp op) {
  if (llvm::any_of(op.getIndices().getTypes(), llvm::IsaPred<TensorType>))
    return "it has a list of rows that is not staged";
  if constexpr (!std::is_same_v<CopyOp, tile::FetchOp>)
    if (!isa<TensorType>(op.getTile().getType()) ||
        op.getVia().value_or(tile::CopyEngine::Threads) !=
            tile::CopyEngine::Threads)
      return "it is not a copy of registers";
  return std::nullopt;
}

void tilering::addCopyLowerings(Lowerings &lowerings) {
  lowerings.add(lowerFetch, findFault)
      .add(lowerLoad, findFault)
      .add(lowerStore, findFault);
}
