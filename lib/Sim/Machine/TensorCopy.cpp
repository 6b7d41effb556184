//===- TensorCopy.cpp - Moves one box of a tensor -------------------------===//

#include "Machine/TensorCopy.h"

#include "Machine/Block.h"
#include "Machine/TensorMap.h"

#include <algorithm>

using namespace llvm;

namespace tilering::sim {

/// The unit that swizzles move, and at which stores are clipped.
constexpr int64_t chunkBytes = 16;
constexpr uint64_t sharedAlignment = 128;

static Expected<TensorMap> readMap(Warp &warp, unsigned lane, Location where) {
  if (where.space == Space::Shared || where.space == Space::Local)
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "illegal tensor map: it cannot be in {0} memory",
                      getName(where.space));
  Expected<uint8_t *> bytes =
      warp.access(lane, where, sizeof(CUtensorMap), TensorMap::deviceAlignment,
                  Access::Read);
  if (!bytes)
    return bytes.takeError();
  Expected<TensorMap> map = TensorMap::decode(*bytes);
  if (!map)
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "{0}",
                      toString(map.takeError()));
  if (map->getElementType().value_or(Type::TF32) == Type::TF32 ||
      map->interleave != CU_TENSOR_MAP_INTERLEAVE_NONE ||
      map->swizzleMode > CU_TENSOR_MAP_SWIZZLE_128B)
    return warp.fault(lane, CUDA_ERROR_NOT_SUPPORTED,
                      "the simulator does not model tensor maps with tf32 or "
                      "packed types, interleaving or wider swizzle atoms");
  return map;
}

static Error checkOperands(const TensorCopy &copy, const TensorMap &map,
                           Warp &warp, unsigned lane) {
  Type type = *map.getElementType();
  if (map.mode != TensorMap::Mode::Tiled)
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "illegal tensor map: it is for the im2col mode");
  if (map.rank != copy.coordinates.size())
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "illegal tensor map: it has rank {0}, not {1}", map.rank,
                      copy.coordinates.size());
  if (copy.reduction &&
      (type == Type::F64 || !Reduction{*copy.reduction, type}.isDefined()))
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "illegal tensor map: the reduction cannot work on .{0}",
                      getName(type));
  int64_t innerOffset = copy.coordinates[0] * getByteWidth(type);
  if (innerOffset % chunkBytes != 0)
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "misaligned box: it must start a multiple of 16 bytes "
                      "into a row, but starts {0}",
                      innerOffset);
  if (!copy.isLoad && *min_element(copy.coordinates) < 0)
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "a store cannot start at the negative coordinate {0}",
                      *min_element(copy.coordinates));
  return Error::success();
}

static uint64_t countSteps(const TensorMap &map, unsigned dim) {
  return divideCeil(map.box[dim], map.elementStrides[dim]);
}

/// Returns the global address of the tensor's row that `row` of the box lies
/// in, unless that is outside the tensor.
static std::optional<uint64_t>
locateRow(const TensorMap &map, ArrayRef<int64_t> coordinates, uint64_t row) {
  uint64_t address = map.address;
  for (unsigned dim = 1; dim < map.rank; ++dim) {
    uint64_t steps = countSteps(map, dim);
    // A negative index wraps around to a huge one.
    uint64_t index = coordinates[dim] + (row % steps * map.elementStrides[dim]);
    if (index >= map.sizes[dim])
      return std::nullopt;
    address += index * map.strides[dim - 1];
    row /= steps;
  }
  return address;
}

Expected<AsyncCopy> TensorCopy::plan(Warp &warp, unsigned lane) const {
  Expected<TensorMap> tensor = readMap(warp, lane, map);
  if (!tensor)
    return tensor.takeError();
  if (Error error = checkOperands(*this, *tensor, warp, lane))
    return error;

  Type type = *tensor->getElementType();
  int64_t elementBytes = getByteWidth(type);
  int64_t rowBytes = tensor->box[0] * elementBytes;
  uint64_t numRows = 1;
  for (unsigned dim = 1; dim < tensor->rank; ++dim)
    numRows *= countSteps(*tensor, dim);
  unsigned width = tensor->getSwizzleWidth();
  Expected<uint8_t *> box =
      warp.access(lane, shared, alignTo(numRows * rowBytes, width),
                  sharedAlignment, isLoad ? Access::Write : Access::Read);
  if (!box)
    return box.takeError();

  AsyncCopy copy;
  // Poison is a NaN in every type.
  copy.setFillPattern(
      tensor->fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE ? 0 : poison);
  if (reduction)
    copy.setReduction(
        Reduction{*reduction, type,
                  tensor->dataType == CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ});
  GlobalMemory &memory = warp.getBlock().getLaunch().memory;
  int64_t tensorRowBytes = tensor->sizes[0] * elementBytes;
  for (uint64_t row = 0; row < numRows; ++row) {
    std::optional<uint64_t> rowAddress = locateRow(*tensor, coordinates, row);
    for (int64_t inBox = 0; inBox < rowBytes; inBox += chunkBytes) {
      uint64_t address = shared.address + (row * rowBytes) + inBox;
      uint8_t *chunk = *box + (swizzle(address, width) - shared.address);
      int64_t inRow = (coordinates[0] * elementBytes) + inBox;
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
          copy.addPiece(chunk, *bytes, inside);
        else
          copy.addPiece(*bytes, chunk,
                        memory.getBytesFrom(global.address)
                            .take_front(chunkBytes)
                            .size());
      }
      if (isLoad)
        copy.addPiece(chunk + inside, nullptr, chunkBytes - inside);
    }
  }
  return copy;
}

} // namespace tilering::sim
