//===- OverlapFragments.cpp - Double buffers in registers -----------------===//
//
// Within a step, ptxas loads fragments ahead by itself. But it moves nothing
// past the wait for a stage, after which the tensor cores would idle. So
//
//   for k { wait(k); mma(k) }
//
// becomes
//
//   for k {
//     wait(k); load(first slices of k); mma(last slice of k-1)
//     load(last slice of k); mma(first slices of k)
//   }
//   mma(last slice of the last k)
//
// The first step multiplies zeros in place of a slice before it.
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"

#include "mlir/IR/Matchers.h"
#include "tilering/Analysis/MmaTiling.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

/// Returns the type of `depth` values of K of an operand in registers.
static RankedTensorType getFragmentsType(OpOperand &operand, int64_t depth) {
  auto mma = cast<tile::MmaOp>(operand.getOwner());
  WarpMmaTiling tiling = getWarpTiling(mma);
  Layout layout = operand.getOperandNumber() == 0
                      ? tiling.getLhs(depth, mma.getOperandBytes())
                      : tiling.getRhs(depth, mma.getOperandBytes());
  return RankedTensorType::get(layout.getShape(),
                               tile::getElementOf(operand.get()),
                               tile::LayoutAttr::get(mma.getContext(), layout));
}

static bool hasRegistersForTwoSlices(tile::MmaOp mma, int64_t sliceDepth) {
  auto countWords = [](RankedTensorType type) {
    return tile::getLayout(type)->getSize(Axis::Register) *
           type.getElementTypeBitWidth() / 32;
  };
  int64_t needed = countWords(mma.getType()) + mmaOverheadRegisters;
  for (OpOperand &operand : mma->getOpOperands().take_front(2))
    needed += 2 * countWords(getFragmentsType(operand, sliceDepth));
  return needed <= getAvailableRegisters(mma);
}

/// Returns true if `mma` alone adds to a sum that `loop` starts at zero.
static bool sumsFromZero(scf::ForOp loop, tile::MmaOp mma) {
  auto sum = dyn_cast<BlockArgument>(mma.getAccumulator());
  if (!sum || sum.getOwner() != loop.getBody() || !sum.hasOneUse() ||
      !mma->hasOneUse() || loop.getTiedLoopYieldedValue(sum)->get() != mma)
    return false;
  Value init = loop.getTiedLoopInit(sum)->get();
  return matchPattern(init, m_PosZeroFloat()) || matchPattern(init, m_Zero());
}

void ring::overlapFragments(tile::MmaOp mma) {
  auto loop = dyn_cast<scf::ForOp>(mma->getParentOp());
  if (!loop || mma.getUnit() != tile::MmaUnit::Warp ||
      !tile::getLayout(mma.getType()) ||
      !isa<tma::ViewType>(mma.getLhs().getType()) ||
      !isa<tma::ViewType>(mma.getRhs().getType()) ||
      loop.getOps<WaitOp>().empty() ||
      !llvm::hasSingleElement(loop.getOps<tile::MmaOp>()) ||
      !sumsFromZero(loop, mma))
    return;
  int64_t depth = mma.getDepth(),
          sliceDepth = instructionKBytes / mma.getOperandBytes();
  if (depth == sliceDepth || !hasRegistersForTwoSlices(mma, sliceDepth))
    return;

  IRRewriter rewriter(mma);
  Location loc = mma.getLoc();
  // Reads that nothing uses go away, so only the slices are loaded.
  auto read = [&](int64_t start, int64_t length) {
    SmallVector<Value> slices;
    for (OpOperand &operand : mma->getOpOperands().take_front(2)) {
      Value whole = tile::ReadOp::create(
          rewriter, loc, getFragmentsType(operand, depth), operand.get());
      SmallVector<Value> offsets(
          2, arith::ConstantIndexOp::create(rewriter, loc, 0));
      offsets[getKDim(operand)] =
          arith::ConstantIndexOp::create(rewriter, loc, start);
      slices.push_back(tile::ExtractOp::create(
          rewriter, loc, getFragmentsType(operand, length), whole, offsets,
          /*scratch=*/Value()));
    }
    return slices;
  };
  SmallVector<Value> early = read(0, depth - sliceDepth);
  SmallVector<Value> late = read(depth - sliceDepth, sliceDepth);
  OpBuilder before(loop);
  auto zeros = llvm::map_to_vector(late, [&](Value slice) -> Value {
    return arith::ConstantOp::create(before, loc,
                                     before.getZeroAttr(slice.getType()));
  });
  unsigned position = mma->use_begin()->getOperandNumber();
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
      rewriter, zeros, /*replaceInitOperandUsesInLoop=*/false,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) { return late; }));

  auto multiply = [&](ValueRange operands, Value sum) {
    Operation *product = rewriter.clone(*mma);
    product->setOperands({operands[0], operands[1], sum});
    return product;
  };
  // The next last slice can then be loaded into the same registers.
  rewriter.setInsertionPointAfterValue(early.back());
  Value sum =
      multiply(loop.getRegionIterArgs().take_back(2), mma.getAccumulator())
          ->getResult(0);
  mma->setOperands({early[0], early[1], sum});
  rewriter.setInsertionPointAfter(loop);
  Operation *last =
      multiply(loop.getResults().take_back(2), loop.getResult(position));
  rewriter.replaceAllUsesExcept(loop.getResult(position), last->getResult(0),
                                last);
}
