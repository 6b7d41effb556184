//===- Atomic.cpp - Atomic operations and fences --------------------------===//
//
// Threads take turns, so each instruction is atomic and all memory accesses are
// ordered. A fence has nothing left to do.
//
//===----------------------------------------------------------------------===//

#include "Instructions/Decoder.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;

static Action decodeCompareAndSwap(Decoder &decoder, Space space) {
  Type type = decoder.expectType({B16, B32, B64});
  Register result = decoder.result(type);
  Address address = decoder.address(space);
  Source expected = decoder.source(type);
  Source desired = decoder.source(type);
  unsigned size = getByteWidth(type);
  return [=](Warp &warp, LaneMask lanes) -> Error {
    for (unsigned lane : eachLane(lanes)) {
      Expected<uint8_t *> bytes = warp.access(lane, warp.locate(address, lane),
                                              size, size, Access::Write);
      if (!bytes)
        return bytes.takeError();
      uint64_t old = loadBits(*bytes, size);
      if (old == warp.read(expected, lane))
        storeBits(*bytes, warp.read(desired, lane), size);
      warp[result][lane] = old;
    }
    warp.yield(lanes);
    return Error::success();
  };
}

template <bool returnsOld>
static Action decodeAtomic(Decoder &decoder) {
  decoder.acceptOrdering({"relaxed", "acquire", "release", "acq_rel"});
  decoder.acceptCacheHint();
  Space space = decoder.acceptSpace(
      {Space::Generic, Space::Global, Space::Shared, Space::ClusterShared});
  if (returnsOld && decoder.accept("cas"))
    return decodeCompareAndSwap(decoder, space);

  std::optional<Reduction::Kind> kind = returnsOld && decoder.accept("exch")
                                            ? Reduction::Kind::Exchange
                                            : decoder.acceptReductionKind();
  Type type = decoder.expectType(
      {B32, B64, U32, U64, S32, S64, F32, F64, F16, BF16, F16x2, BF16x2});
  if (!kind || !Reduction{*kind, type}.isDefined())
    return decoder.fail("expected an operation on ." + getName(type));
  if (getBitWidth(getElementType(type)) == 16)
    decoder.expect("noftz");
  unsigned length = decoder.acceptVectorLength();
  SmallVector<Register> results;
  if (returnsOld)
    results = decoder.results(type, length);
  Address address = decoder.address(space);
  SmallVector<Source> operands = decoder.sources(type, length);

  return [=](Warp &warp, LaneMask lanes) -> Error {
    size_t width = getByteWidth(type);
    for (unsigned lane : eachLane(lanes)) {
      Location location = warp.locate(address, lane);
      Expected<uint8_t *> bytes = warp.access(lane, location, width * length,
                                              width * length, Access::Write);
      if (!bytes)
        return bytes.takeError();
      Reduction reduction{*kind, type,
                          type == F32 && location.space == Space::Global};
      SmallVector<uint64_t, 8> olds;
      for (auto [index, operand] : enumerate(operands)) {
        uint8_t *element = *bytes + (index * width);
        uint64_t old = olds.emplace_back(loadBits(element, width));
        storeBits(element, reduction.apply(old, warp.read(operand, lane)),
                  width);
      }
      for (auto [result, old] : zip(results, olds))
        warp[result][lane] = old;
    }
    // The lanes may be spinning on the value.
    if (returnsOld)
      warp.yield(lanes);
    return Error::success();
  };
}

static void expectScope(Decoder &decoder) {
  decoder.expectAny({"cta", "cluster", "gpu", "sys"});
}

static Action decodeFence(Decoder &decoder) {
  decoder.acceptAny({"sc", "acq_rel", "acquire", "release"});
  decoder.acceptAny({"mbarrier_init", "sync_restrict::shared::cta",
                     "sync_restrict::shared::cluster"});
  expectScope(decoder);
  return withoutEffect();
}

static Action decodeProxyFence(Decoder &decoder) {
  if (decoder.accept("async::generic"))
    return decodeFence(decoder);
  if (decoder.accept("tensormap::generic")) {
    expectScope(decoder);
    if (decoder.expectChoice<bool>({{"acquire", true}, {"release", false}})) {
      decoder.address(Space::Generic);
      decoder.immediate();
    }
  } else if (!decoder.accept("alias")) {
    decoder.expect("async");
    decoder.acceptSpace(
        {Space::Generic, Space::Global, Space::Shared, Space::ClusterShared});
  }
  return withoutEffect();
}

static Action decodeMembar(Decoder &decoder) {
  decoder.expectAny({"cta", "gl", "sys"});
  return withoutEffect();
}

void addAtomicInstructions(InstructionSet &set) {
  set["atom"] = decodeAtomic</*returnsOld=*/true>;
  set["red"] = decodeAtomic</*returnsOld=*/false>;
  set["fence"] = decodeFence;
  set["fence.proxy"] = set["membar.proxy"] = decodeProxyFence;
  set["membar"] = decodeMembar;
}

} // namespace tilering::sim
