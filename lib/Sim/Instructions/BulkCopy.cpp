//===- BulkCopy.cpp - Instructions of the copy engine ---------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Cluster.h"
#include "Machine/ContiguousCopy.h"
#include "Machine/TensorCopy.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;
using enum Space;

constexpr uint64_t bulkAlignment = 16;
constexpr StringLiteral mbarrierCompletion = "mbarrier::complete_tx::bytes";

/// Lists what one lane's copy moves. It is given the copy's place in shared
/// memory: the destination if there is one, and otherwise the source.
using Planner =
    std::function<Expected<AsyncCopy>(Warp &, unsigned lane, Location shared)>;

//===----------------------------------------------------------------------===//
// Completion
//===----------------------------------------------------------------------===//

static void start(Warp &warp, AsyncCopy &copy) {
  warp.getBlock().addSteps(copy.getSize() / AsyncCopy::bytesPerStep);
  copy.poisonDestination();
}

/// Issues a copy to global memory, which completes through a bulk group.
static Action storeThroughGroup(Address source, Planner plan) {
  return forEachLane(
      [=, plan = std::move(plan)](Warp &warp, unsigned lane) -> Error {
        Expected<AsyncCopy> copy = plan(warp, lane, warp.locate(source, lane));
        if (!copy)
          return copy.takeError();
        start(warp, *copy);
        warp.notify(&Observer::willIssueCopy,
                    CopyIssue{*copy, lane, CopyIssue::Completion::BulkGroup});
        warp.getCopyQueue(CopyKind::Bulk, lane).issue(std::move(*copy));
        return Error::success();
      });
}

namespace {
/// Issues a copy to shared memory, which completes through an mbarrier.
struct Delivery {
  Error operator()(Warp &warp, unsigned lane) const;
  Error send(Warp &warp, unsigned lane, Location to, Location signal) const;

  Address destination;
  Address barrier;
  /// One bit for each rank that receives the copy.
  std::optional<Source> multicastMask;
  Cluster::Origin origin = Cluster::Origin::Elsewhere;
  /// Whether the ISA rules out a destination in the executing block.
  bool needsPeer = false;
  Planner plan;
};
} // namespace

Error Delivery::send(Warp &warp, unsigned lane, Location to,
                     Location signal) const {
  Expected<AsyncCopy> copy = plan(warp, lane, to);
  if (!copy)
    return copy.takeError();
  if (!isShared(to.space))
    return warp.fault(lane, CUDA_ERROR_INVALID_ADDRESS_SPACE,
                      "the destination must be in shared memory");
  Block &block = warp.getBlock();
  if (needsPeer && getRankOf(to.address) == block.getRank())
    return warp.fault(
        lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
        "the destination must be in another block of the cluster, "
        "but is in the block's own shared memory");
  start(warp, *copy);
  return block.getCluster().send(warp, lane, std::move(*copy), origin, signal);
}

Error Delivery::operator()(Warp &warp, unsigned lane) const {
  Location to = warp.locate(destination, lane);
  Location signal = warp.locate(barrier, lane);
  unsigned numBlocks = warp.getBlock().getCluster().getNumBlocks();
  // An address that is wrong in itself gets a better report when it is used.
  auto isInCluster = [&](Location location) {
    return location.space == ClusterShared &&
           getRankOf(location.address) < numBlocks;
  };
  if (isInCluster(to) && isInCluster(signal) &&
      getRankOf(to.address) != getRankOf(signal.address))
    return warp.fault(
        lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
        "the mbarrier must be in the same block as the destination, "
        "but is in rank {0} and the destination in rank {1}",
        getRankOf(signal.address), getRankOf(to.address));
  if (!multicastMask || !isInCluster(to) || !isInCluster(signal))
    return send(warp, lane, to, signal);

  uint64_t mask = warp.read(*multicastMask, lane);
  if (mask == 0 || mask >> numBlocks != 0)
    return warp.fault(
        lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
        "the multicast mask must name some of the ranks 0 to {0}, but is {1:x}",
        numBlocks - 1, mask);
  for (unsigned rank = 0; rank < numBlocks; ++rank)
    if (mask >> rank & 1)
      if (Error error =
              send(warp, lane, {ClusterShared, mapToRank(to.address, rank)},
                   {ClusterShared, mapToRank(signal.address, rank)}))
        return error;
  return Error::success();
}

namespace {
struct Direction {
  /// Consumes the state spaces and the completion mechanism.
  Direction(Decoder &decoder, bool reduces);

  bool isStore() const { return to == Global; }
  bool isBlockToBlock() const { return to != Global && from != Global; }
  /// Consumes `.multicast::cluster` and its operand.
  std::optional<Source> acceptMulticast(Decoder &decoder) const;

  Space to;
  Space from;
};
} // namespace

Direction::Direction(Decoder &decoder, bool reduces)
    : to(decoder.acceptSpace({Global, Shared, ClusterShared})),
      from(to == ClusterShared
               ? decoder.acceptSpace({Global, Shared})
               : decoder.acceptSpace({isStore() ? Shared : Global})) {
  decoder.expect(isStore() ? "bulk_group" : mbarrierCompletion);
  if (!isBlockToBlock())
    decoder.acceptCacheHint();
  if (reduces && from == Global)
    decoder.fail("a reduction must read shared memory");
}

std::optional<Source> Direction::acceptMulticast(Decoder &decoder) const {
  if (!decoder.accept("multicast::cluster"))
    return std::nullopt;
  if (to != ClusterShared || from != Global)
    decoder.fail("a multicast must go from .global to .shared::cluster");
  return decoder.source(B16);
}

//===----------------------------------------------------------------------===//
// Contiguous copies
//===----------------------------------------------------------------------===//

static Reduction expectReduction(Decoder &decoder, Space destination) {
  Type type =
      decoder.expectType({B32, B64, U32, U64, S32, S64, F16, BF16, F32, F64});
  Reduction reduction{decoder.expectReductionKind(), type, type == F32};
  if (reduction.kind == Reduction::Kind::Add && getBitWidth(type) == 16)
    decoder.expect("noftz");
  if (!reduction.isDefinedForBulkCopy(destination))
    decoder.fail(formatv("expected an operation on .{0} in {1} memory",
                         getName(type), getName(destination)));
  return reduction;
}

static Error checkBulkSize(Warp &warp, unsigned lane, uint64_t size) {
  if (size % bulkAlignment == 0)
    return Error::success();
  return warp.fault(lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                    "the size must be a multiple of 16, but is {0}", size);
}

template <bool reduces>
static Action decodeBulkCopy(Decoder &decoder) {
  Direction direction(decoder, reduces);
  std::optional<Reduction> reduction;
  if (reduces)
    reduction = expectReduction(decoder, direction.to);
  Address to = decoder.address(direction.to);
  Address from = decoder.address(direction.from);
  Source size = decoder.source(U32);
  auto plan = [=](Warp &warp, unsigned lane,
                  Location shared) -> Expected<AsyncCopy> {
    uint64_t bytes = warp.read(size, lane);
    if (Error error = checkBulkSize(warp, lane, bytes))
      return error;
    ContiguousCopy operands{
        direction.isStore() ? warp.locate(to, lane) : shared,
        warp.locate(from, lane), bytes, bytes, bulkAlignment};
    Expected<AsyncCopy> copy = operands.plan(warp, lane);
    if (copy)
      copy->setReduction(reduction);
    return copy;
  };
  if (direction.isStore())
    return storeThroughGroup(from, plan);
  return forEachLane(Delivery{
      .destination = to,
      .barrier = decoder.address(direction.to),
      .multicastMask = direction.acceptMulticast(decoder),
      .origin = direction.isBlockToBlock() ? Cluster::Origin::SharedMemory
                                           : Cluster::Origin::Elsewhere,
      .needsPeer = direction.isBlockToBlock() && !reduces,
      .plan = plan});
}

static Action decodeBulkPrefetch(Decoder &decoder) {
  decoder.expect("L2");
  decoder.acceptCacheHint();
  Address address = decoder.address(decoder.acceptSpace({Global}));
  Source size = decoder.source(U32);
  // The ISA does not ask that the bytes exist.
  return forEachLane([=](Warp &warp, unsigned lane) -> Error {
    if (Error error = warp.access(lane, warp.locate(address, lane), /*size=*/0,
                                  bulkAlignment, Access::Read)
                          .takeError())
      return error;
    return checkBulkSize(warp, lane, warp.read(size, lane));
  });
}

/// `st.async` and `red.async` are small copies from registers.
template <bool reduces>
static Action decodeAsyncStore(Decoder &decoder) {
  decoder.acceptOrdering({reduces ? "relaxed" : "weak"});
  decoder.expect(mbarrierCompletion);
  Space space = decoder.acceptSpace({Generic, ClusterShared});
  std::optional<Reduction> reduction;
  if (reduces)
    reduction = expectReduction(decoder, ClusterShared);
  Type type =
      reduction ? reduction->type
                : decoder.expectType({B32, B64, U32, U64, S32, S64, F32, F64});
  Address to = decoder.address(space);
  SmallVector<Source> values =
      decoder.sources(type, reduces ? 1 : decoder.acceptVectorLength());
  unsigned width = getByteWidth(type);
  auto plan = [=](Warp &warp, unsigned lane,
                  Location shared) -> Expected<AsyncCopy> {
    if (warp.getBlock().getCluster().getNumBlocks() == 1)
      return warp.fault(
          lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
          "the instruction needs a cluster of more than one block");
    SmallVector<uint8_t, 16> bytes(width * values.size());
    for (auto [index, value] : enumerate(values))
      storeBits(&bytes[index * width], warp.read(value, lane), width);
    Expected<uint8_t *> destination =
        warp.access(lane, shared, bytes.size(), bytes.size(), Access::Write);
    if (!destination)
      return destination.takeError();
    AsyncCopy copy(shared.space, /*sourceSpace=*/std::nullopt);
    copy.setReduction(reduction);
    copy.addPiece({*destination, shared.address}, {bytes.data()}, bytes.size());
    copy.readSource();
    return copy;
  };
  return forEachLane(Delivery{.destination = to,
                              .barrier = decoder.address(space),
                              .needsPeer = reduces,
                              .plan = plan});
}

//===----------------------------------------------------------------------===//
// Tensor copies
//===----------------------------------------------------------------------===//

namespace {
/// The operands that select a box of a tensor.
struct BoxOperands {
  /// Consumes the rank and the mode.
  BoxOperands(Decoder &decoder, bool isStore);

  void readMapAndCoordinates(Decoder &decoder) {
    std::tie(map, coordinates) = decoder.tensorAddress(rank);
  }
  void readOffsets(Decoder &decoder) {
    if (isIm2col)
      offsets = decoder.sources(U16, rank - TensorMap::numNonSpatialDims);
  }
  TensorBox evaluate(const Warp &warp, unsigned lane) const;

  unsigned rank;
  bool isIm2col;
  Address map;
  SmallVector<Source> coordinates;
  SmallVector<Source> offsets;
};
} // namespace

BoxOperands::BoxOperands(Decoder &decoder, bool isStore)
    : rank(decoder.expectChoice<unsigned>(
          {{"1d", 1}, {"2d", 2}, {"3d", 3}, {"4d", 4}, {"5d", 5}})),
      isIm2col(!decoder.accept("tile") &&
               decoder.accept(isStore ? "im2col_no_offs" : "im2col")) {
  if (decoder.acceptAny(
          {"im2col::w", "im2col::w::128", "tile::gather4", "tile::scatter4"}))
    decoder.fail("the simulator models only the .tile and .im2col modes");
  if (isIm2col && rank <= TensorMap::numNonSpatialDims)
    decoder.fail("the im2col mode needs a rank of 3 or more");
}

TensorBox BoxOperands::evaluate(const Warp &warp, unsigned lane) const {
  TensorBox box{.map = warp.locate(map, lane), .isIm2col = isIm2col};
  for (const Source &coordinate : coordinates)
    box.coordinates.push_back(warp.read(coordinate, lane));
  for (auto [offset, value] : zip(offsets, box.offsets))
    value = warp.read(offset, lane);
  return box;
}

template <bool reduces>
static Action decodeTensorCopy(Decoder &decoder) {
  Direction direction(decoder, reduces);
  if (direction.isBlockToBlock())
    return decoder.fail("a tensor must be in global memory");
  bool isLoad = !direction.isStore();
  BoxOperands box(decoder, direction.isStore());
  std::optional<Reduction::Kind> reduction;
  if (reduces)
    reduction = decoder.expectReductionKind();
  // It copies `box`, so it is made once all operands are read.
  auto makePlanner = [&]() -> Planner {
    return [=](Warp &warp, unsigned lane, Location shared) {
      return TensorCopy{box.evaluate(warp, lane), shared, isLoad, reduction}
          .plan(warp, lane);
    };
  };
  if (direction.isStore()) {
    box.readMapAndCoordinates(decoder);
    return storeThroughGroup(decoder.address(Shared), makePlanner());
  }
  Address destination = decoder.address(direction.to);
  box.readMapAndCoordinates(decoder);
  Address barrier = decoder.address(direction.to);
  box.readOffsets(decoder);
  return forEachLane(
      Delivery{.destination = destination,
               .barrier = barrier,
               .multicastMask = direction.acceptMulticast(decoder),
               .plan = makePlanner()});
}

static Action decodeTensorPrefetch(Decoder &decoder) {
  decoder.expect("L2");
  decoder.expect("global");
  decoder.acceptCacheHint();
  BoxOperands box(decoder, /*isStore=*/false);
  box.readMapAndCoordinates(decoder);
  box.readOffsets(decoder);
  return forEachLane([=](Warp &warp, unsigned lane) {
    return box.evaluate(warp, lane).readMap(warp, lane).takeError();
  });
}

void addBulkCopyInstructions(InstructionSet &set) {
  set["cp.async.bulk"] = decodeBulkCopy</*reduces=*/false>;
  set["cp.reduce.async.bulk"] = decodeBulkCopy</*reduces=*/true>;
  set["cp.async.bulk.prefetch"] = decodeBulkPrefetch;
  set["st.async"] = decodeAsyncStore</*reduces=*/false>;
  set["red.async"] = decodeAsyncStore</*reduces=*/true>;
  set["cp.async.bulk.tensor"] = decodeTensorCopy</*reduces=*/false>;
  set["cp.reduce.async.bulk.tensor"] = decodeTensorCopy</*reduces=*/true>;
  set["cp.async.bulk.prefetch.tensor"] = decodeTensorPrefetch;
}

} // namespace tilering::sim
