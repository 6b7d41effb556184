//===- Move.cpp - Moves, loads, stores and cache hints --------------------===//

#include "Instructions/Decoder.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;
using enum Space;

constexpr std::array memoryTypes = {B8,  B16, B32, B64, U8,  U16, U32,
                                    U64, S8,  S16, S32, S64, F32, F64};

/// Returns the type and the number of the parts that the operand `ahead` splits
/// `whole` into.
static std::pair<Type, unsigned> getParts(Decoder &decoder, Type whole,
                                          unsigned ahead) {
  size_t count = decoder.peek(ahead)->elements.size();
  for (Type part : {B8, B16, B32, B64})
    if (getBitWidth(part) * count == getBitWidth(whole))
      return {part, count};
  decoder.fail("the vector does not add up to ." + getName(whole));
  return {B8, count};
}

static Action decodePack(Decoder &decoder, Type type) {
  auto [partType, count] = getParts(decoder, type, 1);
  Register result = decoder.result(type);
  SmallVector<Source> parts = decoder.sources(partType, count);
  unsigned width = getBitWidth(partType);
  return forEachLane([=](Warp &warp, unsigned lane) {
    uint64_t bits = 0;
    for (auto [index, part] : enumerate(parts))
      bits |= warp.read(part, lane) << (index * width);
    warp[result][lane] = bits;
    return Error::success();
  });
}

static Action decodeUnpack(Decoder &decoder, Type type) {
  auto [partType, count] = getParts(decoder, type, 0);
  SmallVector<Register> parts = decoder.results(partType, count);
  Source whole = decoder.source(type);
  unsigned width = getBitWidth(partType);
  return forEachLane([=](Warp &warp, unsigned lane) {
    uint64_t bits = warp.read(whole, lane);
    for (auto [index, part] : enumerate(parts))
      warp[part][lane] = bits >> (index * width);
    return Error::success();
  });
}

static Action decodeMov(Decoder &decoder) {
  Type type = decoder.expectType(
      {Pred, B16, B32, B64, U16, U32, U64, S16, S32, S64, F32, F64});
  if (decoder.nextIs(ptx::Operand::Kind::Vector))
    return decodeUnpack(decoder, type);
  if (decoder.nextIs(ptx::Operand::Kind::Vector, 1))
    return decodePack(decoder, type);
  Register result = decoder.result(type);
  Source source = decoder.source(type);
  decoder.setPurpose(Purpose::Move);
  return [=](Warp &warp, LaneMask lanes) {
    for (unsigned lane : eachLane(lanes))
      warp[result][lane] = warp.read(source, lane);
    warp.getWgmmaQueue().forward(source.reg, result);
    return Error::success();
  };
}

/// Consumes the modifiers that only tune the caches.
static void acceptCacheModifiers(Decoder &decoder) {
  decoder.acceptAny({"L1::evict_normal", "L1::evict_unchanged",
                     "L1::evict_first", "L1::evict_last", "L1::no_allocate"});
  decoder.acceptAny({"L2::evict_normal", "L2::evict_first", "L2::evict_last"});
  decoder.acceptCacheHint();
}

static Action decodeLd(Decoder &decoder) {
  decoder.setPurpose(Purpose::Transfer);
  Ordering ordering =
      decoder.acceptOrdering({"volatile", "relaxed", "acquire"});
  decoder.acceptAny({"weak", "mmio", "nc"});
  decoder.acceptAny({"ca", "cg", "cs", "lu", "cv"});
  decoder.acceptAny({"L2::64B", "L2::128B", "L2::256B"});
  acceptCacheModifiers(decoder);
  Space space = decoder.acceptSpace(
      {Generic, Global, Const, Param, Local, Shared, ClusterShared});
  Type type = decoder.expectType(memoryTypes);
  SmallVector<Register> results =
      decoder.results(type, decoder.acceptVectorLength());
  Address address = decoder.address(space);
  unsigned width = getByteWidth(type);
  return [=](Warp &warp, LaneMask lanes) -> Error {
    unsigned size = width * results.size();
    for (unsigned lane : eachLane(lanes)) {
      Location location = warp.locate(address, lane);
      Expected<uint8_t *> bytes =
          warp.access(lane, location, size, size, Access::Read);
      if (!bytes)
        return bytes.takeError();
      for (auto [index, result] : enumerate(results))
        warp[result][lane] =
            extend(loadBits(*bytes + (index * width), width), type);
      auto visitParts = [&](PartVisitor visit) {
        visitVector(results, size, lane, /*isLoaded=*/true, visit);
      };
      warp.notify(&Observer::didAccess,
                  ThreadAccess{ThreadAccess::Kind::Load, lane, getLaneBit(lane),
                               location, size, ordering, visitParts});
    }
    // The lanes may be spinning on the value.
    if (ordering.scope != Scope::None)
      warp.yield(lanes);
    return Error::success();
  };
}

static Action decodeSt(Decoder &decoder) {
  decoder.setPurpose(Purpose::Transfer);
  Ordering ordering =
      decoder.acceptOrdering({"volatile", "relaxed", "release"});
  decoder.acceptAny({"weak", "mmio"});
  decoder.acceptAny({"wb", "cg", "cs", "wt"});
  acceptCacheModifiers(decoder);
  Space space = decoder.acceptSpace(
      {Generic, Global, Param, Local, Shared, ClusterShared});
  Type type = decoder.expectType(memoryTypes);
  Address address = decoder.address(space);
  SmallVector<Register> values =
      decoder.sourceRegisters(type, decoder.acceptVectorLength());
  unsigned width = getByteWidth(type);
  return forEachLane([=](Warp &warp, unsigned lane) -> Error {
    unsigned size = width * values.size();
    Location location = warp.locate(address, lane);
    Expected<uint8_t *> bytes =
        warp.access(lane, location, size, size, Access::Write);
    if (!bytes)
      return bytes.takeError();
    bool changesNothing = true;
    for (auto [index, value] : enumerate(values))
      changesNothing &=
          !replaceBits(*bytes + (index * width), warp[value][lane], width);
    auto visitParts = [&](PartVisitor visit) {
      visitVector(values, size, lane, /*isLoaded=*/false, visit);
    };
    warp.notify(&Observer::didAccess,
                ThreadAccess{ThreadAccess::Kind::Store, lane, getLaneBit(lane),
                             location, size, ordering, visitParts,
                             changesNothing});
    return Error::success();
  });
}

static Action decodePrefetch(Decoder &decoder) {
  decoder.expectAny(
      {"L1", "L2", "L2::evict_last", "L2::evict_normal", "tensormap"});
  decoder.address(decoder.acceptSpace({Generic, Global, Const, Param, Local}));
  return withoutEffect();
}

static Action decodeCreatePolicy(Decoder &decoder) {
  Register policy = decoder.result(decoder.expectType({B64}));
  if (decoder.accept("cvt")) {
    decoder.expect("L2");
    decoder.source(B64);
  } else {
    decoder.expectAny({"L2::evict_last", "L2::evict_normal", "L2::evict_first",
                       "L2::evict_unchanged"});
    decoder.acceptAny({"L2::evict_first", "L2::evict_unchanged"});
    if (decoder.accept("range")) {
      decoder.address(decoder.acceptSpace({Generic, Global}));
      decoder.source(U32);
      decoder.source(U32);
    } else {
      decoder.expect("fractional");
      if (decoder.peek())
        decoder.source(F32);
    }
  }
  // There is no cache for the policy to steer.
  return mapLanes(policy, [] { return 0; });
}

void addMoveInstructions(InstructionSet &set) {
  set["mov"] = decodeMov;
  set["ld"] = set["ldu"] = decodeLd;
  set["st"] = decodeSt;
  set["prefetch"] = set["prefetchu"] = decodePrefetch;
  set["createpolicy"] = decodeCreatePolicy;
}

} // namespace tilering::sim
