//===- Grid.cpp - Grids of any rank ---------------------------------------===//

#include "TensorToTile/Grid.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;

SmallVector<Value> fusion::emitGrid(ImplicitLocOpBuilder &b,
                                    ArrayRef<Value> counts,
                                    ArrayRef<unsigned> own) {
  SmallVector<SmallVector<unsigned>, 3> axes;
  for (unsigned dim : own)
    axes.push_back({dim});
  axes.push_back(llvm::filter_to_vector(
      llvm::seq<unsigned>(counts.size()),
      [&](unsigned dim) { return !llvm::is_contained(own, dim); }));

  Value one = arith::ConstantIndexOp::create(b, 1);
  SmallVector<Value> extents;
  SmallVector<Value> positions(counts.size(),
                               arith::ConstantIndexOp::create(b, 0));
  for (auto [axis, dims] : llvm::enumerate(axes)) {
    llvm::erase_if(dims,
                   [&](unsigned dim) { return isOneInteger(counts[dim]); });
    Value &extent = extents.emplace_back(one);
    Value rest = gpu::BlockIdOp::create(b, static_cast<gpu::Dimension>(axis));
    for (unsigned dim : llvm::reverse(dims)) {
      extent = b.createOrFold<arith::MulIOp>(counts[dim], extent);
      positions[dim] = dim == dims.front()
                           ? rest
                           : b.createOrFold<arith::RemUIOp>(rest, counts[dim]);
      rest = b.createOrFold<arith::DivUIOp>(rest, counts[dim]);
    }
  }
  tile::GridOp::create(b, extents);
  return positions;
}
