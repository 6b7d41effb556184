//===- Access.cpp - Checks each access to memory --------------------------===//

#include "Machine/Cluster.h"

#include "llvm/Support/Alignment.h"

using namespace llvm;

namespace tilering::sim {

Location Warp::locate(const Address &address, unsigned lane) const {
  uint64_t value = read(address.base, lane) + address.offset;
  if (address.space == Space::Generic)
    return resolveGenericAddress(value);
  bool isWide = address.space == Space::Global || address.space == Space::Const;
  return {address.space, isWide ? value : Lo_32(value)};
}

namespace {
/// One access by one thread.
struct Request {
  std::string describe() const;
  /// Finds the block whose shared memory is meant, which is not the thread's.
  Expected<Block *> findPeer() const;
  /// `owner` is the block that the access lands in.
  MutableArrayRef<uint8_t> getReachableBytes(Block &owner) const;
  std::string describeBounds(Block &owner) const;

  Warp &warp;
  unsigned lane;
  Location location;
  uint64_t size;
  Access kind;
};
} // namespace

std::string Request::describe() const {
  return formatv("{0} of {1} bytes at {2} address {3:x}",
                 kind == Access::Read ? "read" : "write", size,
                 getName(location.space), location.address);
}

Expected<Block *> Request::findPeer() const {
  Cluster &cluster = warp.getBlock().getCluster();
  unsigned rank = getRankOf(location.address);
  if (rank == strayRank)
    return warp.fault(lane, CUDA_ERROR_INVALID_ADDRESS_SPACE,
                      "illegal {0}: the address was converted from a generic "
                      "pointer that is not in shared memory",
                      describe());
  if (rank >= cluster.getNumBlocks())
    return warp.fault(
        lane, CUDA_ERROR_ILLEGAL_ADDRESS,
        "out-of-bounds {0}: that is in rank {1}{2}, outside the cluster, "
        "whose last rank is {3}",
        describe(), rank, rank == saturatedRank ? " or above" : "",
        cluster.getNumBlocks() - 1);
  Block &peer = cluster.getBlock(rank);
  if (location.space != Space::ClusterShared)
    return warp.fault(
        lane, CUDA_ERROR_INVALID_ADDRESS_SPACE,
        "illegal {0}: the address is in another block of the cluster, "
        "{1}, but this operand must be in the block's own shared memory",
        describe(), peer.describeAsPeer());
  if (peer.hasExited())
    return warp.fault(
        lane, CUDA_ERROR_ILLEGAL_ADDRESS,
        "block exits under a peer: {0} has exited before this {1}",
        peer.describeAsPeer(), describe());
  return &peer;
}

MutableArrayRef<uint8_t> Request::getReachableBytes(Block &owner) const {
  auto drop = [](MutableArrayRef<uint8_t> bytes, uint64_t count) {
    return bytes.drop_front(std::min<uint64_t>(count, bytes.size()));
  };
  switch (location.space) {
  case Space::Shared:
  case Space::ClusterShared:
    return drop(owner.getSharedMemory(),
                location.address - owner.getFirstSharedAddress());
  case Space::Param:
    return drop(owner.getLaunch().parameters, location.address);
  case Space::Local:
    return drop(warp.getCallStack(lane).getMemory(), location.address);
  default:
    return owner.getLaunch().memory.getBytesFrom(location.address);
  }
}

std::string Request::describeBounds(Block &owner) const {
  switch (location.space) {
  case Space::Shared:
  case Space::ClusterShared:
    return formatv("the block has {0} bytes from address {1:x}",
                   owner.getSharedMemory().size(),
                   owner.getFirstSharedAddress());
  case Space::Param:
    return formatv("the parameters have {0} bytes",
                   owner.getLaunch().parameters.size());
  case Space::Local:
    return formatv("the thread has {0} bytes",
                   warp.getCallStack(lane).getMemoryBytes());
  default:
    return owner.getLaunch().memory.describe(location.address);
  }
}

Expected<uint8_t *> Warp::access(unsigned lane, Location location,
                                 uint64_t size, uint64_t alignment,
                                 Access kind) {
  Request request{*this, lane, location, size, kind};
  Block *owner = &block;
  if (isShared(location.space) &&
      getRankOf(location.address) != block.getRank())
    if (Error error = request.findPeer().moveInto(owner))
      return error;

  MutableArrayRef<uint8_t> bytes = request.getReachableBytes(*owner);
  if (bytes.size() < size)
    return fault(lane, CUDA_ERROR_ILLEGAL_ADDRESS, "out-of-bounds {0}: {1}",
                 request.describe(), request.describeBounds(*owner));
  if (!isAligned(Align(alignment), location.address))
    return fault(lane, CUDA_ERROR_MISALIGNED_ADDRESS,
                 "misaligned {0}: the address must be a multiple of {1}",
                 request.describe(), alignment);
  if (kind == Access::Write &&
      (location.space == Space::Param || location.space == Space::Const))
    return fault(lane, CUDA_ERROR_ILLEGAL_ADDRESS,
                 "illegal {0}: the space is read-only", request.describe());
  if (location.space == Space::Global || location.space == Space::Const)
    if (Error error = block.getLaunch().memory.commit(location.address, size))
      return fault(lane, CUDA_ERROR_OUT_OF_MEMORY, "{0}",
                   toString(std::move(error)));
  return bytes.data();
}

} // namespace tilering::sim
