//===- Address.cpp - Converts and inspects addresses ----------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Block.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;
using enum Space;

static Action decodeCvta(Decoder &decoder) {
  bool leavesGeneric = decoder.accept("to");
  Space space =
      decoder.acceptSpace({Global, Const, Param, Local, Shared, ClusterShared});
  decoder.expectType({U64});
  // NVIDIA's headers take a peer's address through `.shared::cta` too, so only
  // its use tells whether it had to be in the block.
  if (leavesGeneric && isShared(space))
    return compute(decoder, U64, convertGenericToShared, U64);
  auto convert = [=, base = getWindowBase(space)](uint64_t address) {
    return leavesGeneric ? address - base : address + base;
  };
  return compute(decoder, U64, convert, U64);
}

static Action decodeIsspacep(Decoder &decoder) {
  Space space =
      decoder.acceptSpace({Global, Param, Local, Shared, ClusterShared});
  Register result = decoder.result(Pred);
  Source pointer = decoder.source(U64);
  return forEachLane([=](Warp &warp, unsigned lane) {
    Location location = resolveGenericAddress(warp.read(pointer, lane));
    warp[result][lane] = space == Shared ? isShared(location.space) &&
                                               getRankOf(location.address) ==
                                                   warp.getBlock().getRank()
                                         : location.space == space;
    return Error::success();
  });
}

namespace {
/// How `mapa` and `getctarank` take a pointer to shared memory.
struct SharedPointer {
  explicit SharedPointer(Decoder &decoder)
      : isGeneric(decoder.acceptSpace({Generic, ClusterShared}) == Generic),
        type(isGeneric ? decoder.expectType({U64})
                       : decoder.expectType({U32, U64})) {}

  uint64_t toAddress(uint64_t bits) const {
    return isGeneric ? convertGenericToShared(bits) : Lo_32(bits);
  }
  uint64_t fromAddress(uint64_t address) const {
    return isGeneric ? getWindowBase(ClusterShared) + address : address;
  }

  bool isGeneric;
  Type type;
};
} // namespace

static Action decodeMapa(Decoder &decoder) {
  SharedPointer pointer(decoder);
  auto map = [=](uint64_t bits, uint64_t rank) {
    return pointer.fromAddress(mapToRank(pointer.toAddress(bits), rank));
  };
  return compute(decoder, pointer.type, map, pointer.type, U32);
}

static Action decodeGetctarank(Decoder &decoder) {
  SharedPointer pointer(decoder);
  auto getRank = [=](uint64_t bits) {
    return getRankOf(pointer.toAddress(bits));
  };
  return compute(decoder, U32, getRank, pointer.type);
}

void addAddressInstructions(InstructionSet &set) {
  set["cvta"] = decodeCvta;
  set["isspacep"] = decodeIsspacep;
  set["mapa"] = decodeMapa;
  set["getctarank"] = decodeGetctarank;
}

} // namespace tilering::sim
