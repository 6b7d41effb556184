//===- WarpgroupMma.cpp - Products by wgmma -------------------------------===//

#include "TileToNVVM/WarpgroupMma.h"

#include "TileToNVVM/InlinePtx.h"
#include "TileToNVVM/Packing.h"
#include "TileToNVVM/SharedMemory.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tilering/Analysis/MmaTiling.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;

using NVVM::WGMMATypes;

/// The products of fp8 that the tensor cores may sum before f32 takes over.
static constexpr int64_t promotionDepth = 128;
/// The words of a fragment of the left operand.
static constexpr int64_t fragmentWords = 4;

namespace {
/// Makes the matrix descriptors of one operand of a warpgroup's products.
class DescriptorEmitter {
public:
  /// `kDim` is the view's dimension that the product sums over. The warpgroup's
  /// share starts at `start` along the other.
  DescriptorEmitter(ImplicitLocOpBuilder &b, Value view, unsigned kDim,
                    Value start);

  bool isKMajor() const { return type.getOrder().front() == kDim; }

  /// Returns the descriptor of the part at `mn` and `k` within the share.
  Value emit(int64_t mn, int64_t k);

private:
  /// Returns the distance of an element from the first, in the descriptor's
  /// units of 16 bytes.
  int64_t getDistance(int64_t mn, int64_t k) const;

  ImplicitLocOpBuilder &b;
  tma::ViewType type;
  Layout layout;
  unsigned kDim;
  Value low, high;
};
} // namespace

/// Splits `view` into the same part of the first stage, and the distance from
/// there in units of 16 bytes. A loop then advances a descriptor by one add.
static std::pair<Value, Value> splitStage(ImplicitLocOpBuilder &b, Value view) {
  auto permute = view.getDefiningOp<tma::PermuteOp>();
  auto field = dyn_cast<OpResult>(permute ? permute.getSource() : view);
  auto stage = field ? dyn_cast<tma::StageOp>(field.getOwner()) : nullptr;
  if (!stage)
    return {view, emitI32(b, 0)};
  auto first = tma::StageOp::create(b, stage.getStages(),
                                    arith::ConstantIndexOp::create(b, 0));
  Value index =
      b.createOrFold<arith::IndexCastOp>(b.getI32Type(), stage.getIndex());
  Value stride = emitI32(b, stage.getStages().getType().getStride() / 16);
  return {first.getResult(field.getResultNumber()),
          arith::MulIOp::create(b, index, stride)};
}

DescriptorEmitter::DescriptorEmitter(ImplicitLocOpBuilder &b, Value view,
                                     unsigned kDim, Value start)
    : b(b), type(cast<tma::ViewType>(view.getType())),
      layout(type.getSharedTile().getLayout()), kDim(kDim) {
  SmallVector<Value> corner(2, start);
  corner[kDim] = emitI32(b, 0);
  auto [first, distance] = splitStage(b, view);
  Value base =
      LLVM::PtrToIntOp::create(b, b.getI32Type(), emitAddress(b, first));
  Value offset = emitLocate(b, layout, corner);
  Value address = arith::AddIOp::create(
      b, base,
      arith::MulIOp::create(b, offset, emitI32(b, type.getElementBytes())));

  // The stride steps over a period of the swizzle, and the leading offset over
  // a panel, which only an operand that is not K-major can span.
  int64_t stride = swizzleRows * type.getSwizzle() / 16;
  int64_t leading =
      isKMajor() ? 0 : type.getShape()[kDim] * type.getSwizzle() / 16;
  int64_t mode = type.getSwizzle() == 128 ? 1 : type.getSwizzle() == 64 ? 2 : 3;
  Value field = arith::AndIOp::create(b, address, emitI32(b, 0x3FFFF));
  field = arith::ShRUIOp::create(b, field, emitI32(b, 4));
  field = arith::OrIOp::create(b, field, emitI32(b, leading << 16));
  low = b.createOrFold<arith::AddIOp>(field, distance);
  high = emitI32(b, static_cast<int32_t>(mode << 30 | stride));
}

int64_t DescriptorEmitter::getDistance(int64_t mn, int64_t k) const {
  Coordinates element(2, mn);
  element[kDim] = k;
  return layout.locate(element)[Axis::Offset] * type.getElementBytes() / 16;
}

Value DescriptorEmitter::emit(int64_t mn, int64_t k) {
  // The start is the lowest field, and no address carries out of it.
  Value moved =
      b.createOrFold<arith::AddIOp>(low, emitI32(b, getDistance(mn, k)));
  return LLVM::BitcastOp::create(b, b.getI64Type(),
                                 packVector(b, {moved, high}));
}

static WGMMATypes getInstructionType(Value operand) {
  return TypeSwitch<Type, WGMMATypes>(tile::getElementOf(operand))
      .Case([](Float16Type) { return WGMMATypes::f16; })
      .Case([](BFloat16Type) { return WGMMATypes::bf16; })
      .Case([](Float32Type) { return WGMMATypes::tf32; })
      .Case([](Float8E4M3FNType) { return WGMMATypes::e4m3; })
      .Case([](Float8E5M2Type) { return WGMMATypes::e5m2; })
      .Default(WGMMATypes::s8);
}

static int64_t getInstructionN(tile::MmaOp op) {
  WarpgroupMmaTiling tiling = getWarpgroupTiling(op);
  auto suits = [&](int64_t n) {
    if (n / 2 > getMaxResultRegisters(op))
      return false;
    if (op.getType().getElementType().isInteger())
      return n <= 32 || (n <= 224 && n % 16 == 0);
    // Partial sums take registers of their own.
    return !op.needsPromotion() || n <= 128;
  };
  int64_t n = tiling.getInstructionN();
  while (tiling.getColumnsPerGroup() % n || !suits(n))
    n -= tiling.getGranuleN();
  return n;
}

/// Emits the coordinates of the first result of the thread's warpgroup.
static SmallVector<Value> emitCorner(ThreadBuilder &b, const Layout &layout) {
  ThreadPlace place = b.getPlace();
  place.lane = emitI32(b, 0);
  place.warp =
      arith::AndIOp::create(b, place.warp, emitI32(b, -warpsPerWarpgroup));
  return ElementEmitter(b, layout, place).emit(0);
}

namespace {
class WarpgroupProduct {
public:
  WarpgroupProduct(ThreadBuilder &b, tile::MmaOp op,
                   Registers<tile::MmaOp> operands);

  /// The registers of one instruction's results.
  int64_t getWidth() const { return n / 2; }

  /// Starts the products from `kBegin` to `kEnd` for the registers from `first`
  /// on, and returns those. With `isFresh`, what `sums` hold is ignored.
  SmallVector<Value> start(int64_t first, ValueRange sums, int64_t kBegin,
                           int64_t kEnd, bool isFresh);

private:
  Value emitInstruction(Value sums, int64_t reg, int64_t k, bool isFresh);

  ThreadBuilder &b;
  tile::MmaOp op;
  const Layout &layout;
  int64_t n, instructionK;
  SmallVector<Value> corner;
  DescriptorEmitter rhs;
  /// The left operand is either in shared memory or in these words.
  std::optional<DescriptorEmitter> lhs;
  SmallVector<Value> fragments;
};
} // namespace

WarpgroupProduct::WarpgroupProduct(ThreadBuilder &b, tile::MmaOp op,
                                   Registers<tile::MmaOp> operands)
    : b(b), op(op), layout(getLayoutOf(op)), n(getInstructionN(op)),
      instructionK(instructionKBytes / op.getOperandBytes()),
      corner(emitCorner(b, layout)),
      rhs(b, operands.getRhs().front(), /*kDim=*/0, corner[1]) {
  if (isa<TensorType>(op.getLhs().getType()))
    fragments = packWords(b, operands.getLhs());
  else
    lhs.emplace(b, operands.getLhs().front(), /*kDim=*/1, corner[0]);
}

Value WarpgroupProduct::emitInstruction(Value sums, int64_t reg, int64_t k,
                                        bool isFresh) {
  using enum NVVM::MMALayout;
  Coordinates at = layout.apply({{reg}});
  Wgmma form{b.getAttr<NVVM::MMAShapeAttr>(WarpgroupMmaTiling::instructionM, n,
                                           instructionK),
             getInstructionType(op.getLhs()),
             getInstructionType(op.getRhs()),
             op.getType().getElementType().isF32() ? WGMMATypes::f32
                                                   : WGMMATypes::s32,
             /*addsToSums=*/!isFresh,
             /*transposesRhs=*/!rhs.isKMajor()};
  if (!lhs) {
    int64_t fragment =
        (at[0] / WarpgroupMmaTiling::instructionM * op.getDepth() + k) /
        instructionK;
    return emitWgmmaFromRegisters(
        b, form, sums,
        ArrayRef(fragments).slice(fragment * fragmentWords, fragmentWords),
        rhs.emit(at[1], k));
  }
  Value lhsDescriptor = lhs->emit(at[0], k);
  Value rhsDescriptor = rhs.emit(at[1], k);
  return NVVM::WgmmaMmaAsyncOp::create(
      b, sums.getType(), sums, lhsDescriptor, rhsDescriptor, form.shape,
      form.lhs, form.rhs, form.sums,
      form.addsToSums ? NVVM::WGMMAScaleOut::one : NVVM::WGMMAScaleOut::zero,
      NVVM::WGMMAScaleIn::one, NVVM::WGMMAScaleIn::one,
      lhs->isKMajor() ? row : col, form.transposesRhs ? row : col,
      /*satfinite=*/nullptr);
}

SmallVector<Value> WarpgroupProduct::start(int64_t first, ValueRange sums,
                                           int64_t kBegin, int64_t kEnd,
                                           bool isFresh) {
  SmallVector<Value> registers(sums);
  if (isFresh)
    llvm::fill(registers,
               Value(LLVM::UndefOp::create(b, sums.front().getType())));
  llvm::append_range(registers, fragments);
  registers = emitWgmmaFence(b, registers);
  llvm::copy(ArrayRef(registers).take_back(fragments.size()),
             fragments.begin());

  SmallVector<Value> parts;
  for (size_t reg = 0; reg < sums.size(); reg += getWidth())
    parts.push_back(packStruct(b, ArrayRef(registers).slice(reg, getWidth())));
  for (int64_t k = kBegin; k < kEnd; k += instructionK)
    for (auto [index, part] : llvm::enumerate(parts))
      part = emitInstruction(part, first + index * getWidth(), k,
                             isFresh && k == kBegin);
  NVVM::WgmmaGroupSyncAlignedOp::create(b);

  registers.clear();
  for (Value part : parts)
    llvm::append_range(registers, unpackStruct(b, part));
  return registers;
}

SmallVector<Value> tilering::emitWarpgroupMma(ThreadBuilder &b, tile::MmaOp op,
                                              Registers<tile::MmaOp> operands) {
  WarpgroupProduct product(b, op, operands);
  SmallVector<Value> sums(operands.getAccumulator());
  int64_t depth = op.getDepth();
  bool startsAtZero = matchPattern(op.getAccumulator(), m_PosZeroFloat()) ||
                      matchPattern(op.getAccumulator(), m_Zero());
  if (!op.needsPromotion()) {
    sums = product.start(0, sums, 0, depth, startsAtZero);
    return op.getAsync() ? sums : emitWgmmaWait(b, sums, /*pending=*/0);
  }

  for (int64_t first = 0; first < std::ssize(sums);
       first += product.getWidth()) {
    auto part = MutableArrayRef(sums).slice(first, product.getWidth());
    for (int64_t k = 0; k < depth; k += promotionDepth) {
      SmallVector<Value> partial = emitWgmmaWait(
          b,
          product.start(first, part, k, std::min(k + promotionDepth, depth),
                        /*isFresh=*/true),
          /*pending=*/0);
      for (auto [sum, term] : llvm::zip_equal(part, partial))
        sum =
            startsAtZero && k == 0 ? term : arith::AddFOp::create(b, sum, term);
    }
  }
  return sums;
}

/// All warps pass one barrier of their group: the first warpgroup after `last`,
/// and the others before `first`. Nothing in between can wait for anyone.
static void stagger(tile::MmaOp first, tile::MmaOp last) {
  ImplicitLocOpBuilder b(first.getLoc(), first);
  // Without roles the barrier is `.aligned`, and must be one instruction for
  // all.
  ThreadGroupOpInterface group = getThreadGroup(first);
  if (isa<tile::KernelOp>(*group) || group.getNumWarps() == warpsPerWarpgroup)
    return;
  Value warp = ThreadPlaces().get(b, first).warp;
  Value isLeader = arith::CmpIOp::create(b, arith::CmpIPredicate::ult, warp,
                                         emitI32(b, warpsPerWarpgroup));
  auto before = scf::IfOp::create(b, isLeader, /*withElseRegion=*/true);
  b.setInsertionPointAfter(last);
  auto after = scf::IfOp::create(b, isLeader, /*withElseRegion=*/false);
  for (scf::YieldOp side : {before.elseYield(), after.thenYield()}) {
    b.setInsertionPoint(side);
    tma::SyncOp::create(b, tma::Scope::Group);
  }
}

void tilering::staggerWarpgroups(Block &block) {
  SmallVector<std::pair<tile::MmaOp, tile::MmaOp>> runs;
  bool isOpen = false;
  for (Operation &op : block) {
    auto mma = dyn_cast<tile::MmaOp>(op);
    if (!mma || !mma.getStaggered())
      isOpen &= isMemoryEffectFree(&op);
    else if (std::exchange(isOpen, true))
      runs.back().second = mma;
    else
      runs.emplace_back(mma, mma);
  }
  for (auto [first, last] : runs)
    stagger(first, last);
}

void tilering::keepDescriptorsUniform(scf::ForOp loop) {
  if (!loop->getParentOfType<LoopLikeOpInterface>() ||
      llvm::none_of(loop.getOps<tile::MmaOp>(), [](tile::MmaOp mma) {
        return mma.getUnit() == tile::MmaUnit::Warpgroup;
      }))
    return;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  for (OpOperand &init : loop.getInitsMutable())
    if (init.get().getType().isInteger(32) &&
        !matchPattern(init.get(), m_Constant()))
      init.set(emitUniform(b, init.get()));
}
