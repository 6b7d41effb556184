//===- TensorBox.cpp - The part of a tensor that a copy selects -----------===//

#include "Machine/TensorBox.h"

using namespace llvm;

namespace tilering::sim {

using Position = std::array<int64_t, TensorMap::maxRank>;

static Expected<TensorMap> loadMap(Warp &warp, unsigned lane, Location where) {
  if (isShared(where.space) || where.space == Space::Local)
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

static Error checkFilter(const TensorBox &box, const TensorMap &map, Warp &warp,
                         unsigned lane) {
  // The ISA defines strides only for the spatial dimensions.
  if (map.elementStrides[map.rank - 1] != 1)
    return warp.fault(
        lane, CUDA_ERROR_NOT_SUPPORTED,
        "the simulator does not model im2col maps that skip images");
  for (unsigned dim = 1; dim + 1 < map.rank; ++dim) {
    int64_t first = map.getFirstPosition(dim);
    int64_t last = map.getLastPosition(dim);
    if (box.coordinates[dim] < first || box.coordinates[dim] > last)
      return warp.fault(
          lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
          "the im2col coordinate of dimension {0} must lie between the "
          "corners, {1} to {2}, but is {3}",
          dim, first, last, box.coordinates[dim]);
    if (!isUIntN(map.getSpatialBitWidth(), box.offsets[dim - 1]))
      return warp.fault(
          lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
          "the im2col offset of dimension {0} must be 0 to {1} at "
          "rank {2}, but is {3}",
          dim, maxUIntN(map.getSpatialBitWidth()), map.rank,
          box.offsets[dim - 1]);
  }
  return Error::success();
}

Expected<TensorMap> TensorBox::readMap(Warp &warp, unsigned lane) const {
  Expected<TensorMap> tensor = loadMap(warp, lane, map);
  if (!tensor)
    return tensor;
  if (isIm2col != (tensor->mode == TensorMap::Mode::Im2col))
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "illegal tensor map: it is not for the {0} mode",
                      isIm2col ? "im2col" : "tiled");
  if (tensor->rank != coordinates.size())
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "illegal tensor map: it has rank {0}, not {1}",
                      tensor->rank, coordinates.size());
  int64_t innerOffset =
      coordinates[0] * getByteWidth(*tensor->getElementType());
  if (innerOffset % TensorMap::chunkBytes != 0)
    return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                      "misaligned box: it must start a multiple of 16 bytes "
                      "into a row, but starts {0}",
                      innerOffset);
  if (isIm2col)
    if (Error error = checkFilter(*this, *tensor, warp, lane))
      return error;
  return tensor;
}

static std::optional<uint64_t> locateRow(const TensorMap &map,
                                         const Position &position) {
  uint64_t address = map.address;
  for (unsigned dim = 1; dim < map.rank; ++dim) {
    // A negative index wraps around to a huge one.
    uint64_t index = position[dim];
    if (index >= map.sizes[dim])
      return std::nullopt;
    address += index * map.strides[dim - 1];
  }
  return address;
}

namespace {
/// Counts through the rows of a box like an odometer. A dimension that steps
/// past its `last` position returns to its `first`, and the next one steps.
struct Traversal {
  void step(const TensorMap &map) {
    for (unsigned dim = 1; dim < map.rank; ++dim) {
      position[dim] += map.elementStrides[dim];
      if (position[dim] <= last[dim])
        return;
      position[dim] = first[dim];
    }
  }

  Position position = {};
  Position first = {};
  Position last = {};
};
} // namespace

static Traversal traverseTile(const TensorBox &box, const TensorMap &map) {
  Traversal traversal;
  for (unsigned dim = 1; dim < map.rank; ++dim) {
    traversal.position[dim] = traversal.first[dim] = box.coordinates[dim];
    traversal.last[dim] = box.coordinates[dim] + map.box[dim] - 1;
  }
  return traversal;
}

/// The filter moves between the corners, and the offsets select one of its
/// taps.
static Traversal traversePixels(const TensorBox &box, const TensorMap &map) {
  Traversal traversal;
  unsigned imageDim = map.rank - 1;
  for (unsigned dim = 1; dim < imageDim; ++dim) {
    int64_t offset = box.offsets[dim - 1];
    traversal.position[dim] = box.coordinates[dim] + offset;
    traversal.first[dim] = map.getFirstPosition(dim) + offset;
    traversal.last[dim] = map.getLastPosition(dim) + offset;
  }
  traversal.position[imageDim] = box.coordinates[imageDim];
  traversal.last[imageDim] = std::numeric_limits<int64_t>::max();
  return traversal;
}

std::vector<std::optional<uint64_t>>
TensorBox::locateRows(const TensorMap &tensor) const {
  Traversal traversal =
      isIm2col ? traversePixels(*this, tensor) : traverseTile(*this, tensor);
  std::vector<std::optional<uint64_t>> rows(tensor.countRows());
  for (std::optional<uint64_t> &row : rows) {
    row = locateRow(tensor, traversal.position);
    traversal.step(tensor);
  }
  return rows;
}

} // namespace tilering::sim
