//===- Block.cpp - A thread block and what its warps share ----------------===//

#include "Machine/Block.h"

#include "Machine/Cluster.h"

using namespace llvm;

namespace tilering::sim {

/// An mbarrier's state is kept apart. Its bytes hold this mark, which shows
/// whether something else has been stored over them.
constexpr uint64_t mbarrierMark = 0x7FF1'7FF2'7FF3'7FF4;

/// Returns the most registers that ptxas can have given each thread. With
/// fewer, `setmaxnreg` could only wait more.
static unsigned boundRegistersPerThread(const ptx::LaunchBounds &bounds,
                                        uint64_t numWarps) {
  constexpr uint64_t registersPerSM = 65536;
  uint64_t share =
      registersPerSM / (numWarps * warpSize * bounds.minBlocksPerSM);
  return std::min(alignDown(share, 8),
                  alignTo(uint64_t{bounds.maxRegisters.value_or(256)}, 8));
}

Block::Block(Cluster &cluster, unsigned rank, Dim3 position)
    : launch(cluster.getLaunch()), cluster(cluster), rank(rank),
      position(position),
      sharedMemory(makePoisonedBytes(launch.kernel.staticSharedBytes +
                                     launch.dynamicSharedBytes)),
      numLiveWarps(divideCeil(launch.getNumThreads(), warpSize)) {
  for (unsigned index = 0; index < numLiveWarps; ++index)
    warps.emplace_back(*this, index).ownedRegisters =
        boundRegistersPerThread(launch.kernel.bounds, numLiveWarps);
}

std::string Block::describe() const {
  return formatv("kernel '{0}', block {1}", launch.kernel.name,
                 formatDim3(position));
}

std::string Block::describeAsPeer() const {
  return formatv("block {0} of rank {1}", formatDim3(position), rank);
}

void Block::noteWarpExit() {
  --numLiveWarps;
  cluster.noteEvent();
  for (unsigned id = 0; id < namedBarriers.size(); ++id)
    releaseIfComplete(id);
}

void Block::releaseIfComplete(unsigned id) {
  NamedBarrier &barrier = namedBarriers[id];
  if (hasExited() ||
      barrier.arrivedWarps < barrier.expectedWarps.value_or(numLiveWarps))
    return;
  launch.observers.notify(&Observer::didCompletePhase,
                          BarrierId::getNamed(rank, id));
  for (NamedBarrier::Listener &listener : barrier.listeners)
    listener(barrier.votes, barrier.ayes);
  barrier = {.generation = barrier.generation + 1};
  cluster.noteEvent();
}

static Expected<uint8_t *> accessMBarrier(Warp &warp, unsigned lane,
                                          Location location) {
  if (!isShared(location.space))
    return warp.fault(lane, CUDA_ERROR_INVALID_ADDRESS_SPACE,
                      "an mbarrier must be in shared memory, but is at {0} "
                      "address {1:x}",
                      getName(location.space), location.address);
  return warp.access(lane, location, MBarrier::sizeInBytes,
                     MBarrier::sizeInBytes, Access::Write);
}

Error Block::initializeMBarrier(Warp &warp, unsigned lane, Location location,
                                int64_t arrivals) {
  Expected<uint8_t *> bytes =
      accessMBarrier(warp, lane, location.withinBlock());
  if (!bytes)
    return bytes.takeError();
  BarrierId id = BarrierId::getMBarrier(location.address);
  warp.notify(&Observer::willInitializeMBarrier, lane, id);
  storeBits(*bytes, mbarrierMark, MBarrier::sizeInBytes);
  mbarriers.erase(location.address);
  mbarriers.try_emplace(location.address, id, arrivals, cluster);
  return Error::success();
}

Error Block::invalidateMBarrier(Warp &warp, unsigned lane, Location location) {
  Expected<uint8_t *> bytes =
      accessMBarrier(warp, lane, location.withinBlock());
  if (!bytes)
    return bytes.takeError();
  warp.notify(&Observer::willInvalidateMBarrier, lane,
              BarrierId::getMBarrier(location.address));
  mbarriers.erase(location.address);
  return Error::success();
}

MBarrier *Block::findMBarrier(uint64_t address) {
  auto found = mbarriers.find(address);
  return found == mbarriers.end() ? nullptr : &found->second;
}

Expected<MBarrier &> Block::getMBarrier(Warp &warp, unsigned lane,
                                        Location location) {
  Expected<uint8_t *> bytes = accessMBarrier(warp, lane, location);
  if (!bytes)
    return bytes.takeError();
  Block &own = warp.getBlock();
  Block &owner = own.cluster.getBlock(getRankOf(location.address));
  MBarrier *barrier = owner.findMBarrier(location.address);
  if (barrier && loadBits(*bytes, MBarrier::sizeInBytes) == mbarrierMark)
    return *barrier;
  return warp.fault(
      lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
      "the mbarrier at shared address {0:x}{1} {2}", location.address,
      &owner == &own ? "" : ", in " + owner.describeAsPeer() + ",",
      barrier ? "was overwritten" : "is not initialized");
}

bool Block::tryToResizeRegisters(Warp &warp, unsigned count) {
  unsigned available = freeRegisters + warp.ownedRegisters;
  if (count > available)
    return false;
  if (count < warp.ownedRegisters)
    cluster.noteEvent();
  freeRegisters = available - count;
  warp.ownedRegisters = count;
  return true;
}

void Block::retire() {
  fillWith(sharedMemory, poison);
  for (Warp &warp : warps)
    warp.finishCopies();
}

} // namespace tilering::sim
