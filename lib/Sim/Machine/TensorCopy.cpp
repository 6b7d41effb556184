//===- TensorCopy.cpp - Moves one box of a tensor -------------------------===//

#include "Machine/TensorCopy.h"

#include "Machine/Block.h"

#include <algorithm>

using namespace llvm;

namespace tilering::sim {

constexpr int64_t chunkBytes = TensorMap::chunkBytes;
constexpr uint64_t sharedAlignment = 128;

static Error checkStore(const TensorCopy &copy, const TensorMap &map,
                        Warp &warp, unsigned lane) {
  Type type = *map.getElementType();
  if (copy.reduction &&
      (type == Type::F64 ||
       !Reduction{*copy.reduction, type}.isDefinedForBulkCopy(Space::Global)))
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "illegal tensor map: the reduction cannot work on .{0}",
                      getName(type));
  if (*min_element(map.lowerCorner) < 0 || *max_element(map.upperCorner) > 0)
    return warp.fault(
        lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
        "illegal tensor map: the corners of an im2col store must lie "
        "inside the tensor");
  if (int64_t lowest = *min_element(copy.box.coordinates); lowest < 0)
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "a store cannot start at the negative coordinate {0}",
                      lowest);
  return Error::success();
}

Expected<AsyncCopy> TensorCopy::plan(Warp &warp, unsigned lane) const {
  Expected<TensorMap> tensor = box.readMap(warp, lane);
  if (!tensor)
    return tensor.takeError();
  if (!isLoad)
    if (Error error = checkStore(*this, *tensor, warp, lane))
      return error;

  Type type = *tensor->getElementType();
  int64_t elementBytes = getByteWidth(type);
  int64_t rowBytes = tensor->box[0] * elementBytes;
  unsigned width = tensor->getSwizzleWidth();
  Expected<uint8_t *> tile =
      warp.access(lane, shared, alignTo(tensor->countRows() * rowBytes, width),
                  sharedAlignment, isLoad ? Access::Write : Access::Read);
  if (!tile)
    return tile.takeError();

  AsyncCopy copy = isLoad ? AsyncCopy(shared.space, Space::Global)
                          : AsyncCopy(Space::Global, shared.space);
  copy.setSwizzleWidth(width);
  // Poison is a NaN in every type.
  copy.setFillPattern(
      tensor->fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE ? 0 : poison);
  if (reduction)
    copy.setReduction(
        Reduction{*reduction, type,
                  tensor->dataType == CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ});
  GlobalMemory &memory = warp.getBlock().getLaunch().memory;
  int64_t tensorRowBytes = tensor->sizes[0] * elementBytes;
  for (auto [row, rowAddress] : enumerate(box.locateRows(*tensor))) {
    for (int64_t inBox = 0; inBox < rowBytes; inBox += chunkBytes) {
      uint64_t address = shared.address + (row * rowBytes) + inBox;
      AsyncCopy::End chunk = AsyncCopy::End{*tile, shared.address} +
                             (swizzle(address, width) - shared.address);
      int64_t inRow = (box.coordinates[0] * elementBytes) + inBox;
      int64_t inside = 0;
      if (rowAddress && inRow >= 0)
        inside = std::clamp<int64_t>(tensorRowBytes - inRow, 0, chunkBytes);
      if (inside > 0) {
        Location global{Space::Global, *rowAddress + inRow};
        Expected<uint8_t *> bytes = warp.access(
            lane, global, inside, 1, isLoad ? Access::Read : Access::Write);
        if (!bytes)
          return bytes.takeError();
        // A store writes whole chunks, also past the end of a tensor's row.
        if (isLoad)
          copy.addPiece(chunk, {*bytes, global.address}, inside);
        else
          copy.addPiece({*bytes, global.address}, chunk,
                        memory.getBytesFrom(global.address)
                            .take_front(chunkBytes)
                            .size());
      }
      if (isLoad)
        copy.addPiece(chunk + inside, {}, chunkBytes - inside);
    }
  }
  return copy;
}

} // namespace tilering::sim
