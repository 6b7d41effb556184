//===- Atomic.cpp - Atomic operations and fences --------------------------===//
//
// Threads take turns, so each instruction is atomic and all memory accesses are
// ordered. A fence matters only to observers.
//
//===----------------------------------------------------------------------===//

#include "Instructions/Decoder.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;

static Action decodeCompareAndSwap(Decoder &decoder, Space space,
                                   Ordering ordering) {
  Type type = decoder.expectType({B16, B32, B64});
  Register result = decoder.result(type);
  Address address = decoder.address(space);
  Source expected = decoder.source(type);
  Source desired = decoder.source(type);
  unsigned size = getByteWidth(type);
  return [=](Warp &warp, LaneMask lanes) -> Error {
    for (unsigned lane : eachLane(lanes)) {
      Location location = warp.locate(address, lane);
      Expected<uint8_t *> bytes =
          warp.access(lane, location, size, size, Access::Write);
      if (!bytes)
        return bytes.takeError();
      uint64_t old = loadBits(*bytes, size);
      if (old == warp.read(expected, lane))
        storeBits(*bytes, warp.read(desired, lane), size);
      warp[result][lane] = old;
      auto visitParts = [&](PartVisitor visit) {
        for (Register operand : {expected.reg, desired.reg})
          visitVector(operand, size, lane, /*isLoaded=*/false, visit);
        visitVector(result, size, lane, /*isLoaded=*/true, visit);
      };
      warp.notify(&Observer::didAccess,
                  ThreadAccess{ThreadAccess::Kind::Atomic, lane,
                               getLaneBit(lane), location, size, ordering,
                               visitParts});
    }
    warp.yield(lanes);
    return Error::success();
  };
}

template <bool returnsOld>
static Action decodeAtomic(Decoder &decoder) {
  decoder.setPurpose(Purpose::Transfer);
  Ordering ordering = decoder.acceptOrdering(
      {"relaxed", "acquire", "release", "acq_rel"}, {Scope::Grid});
  decoder.acceptCacheHint();
  Space space = decoder.acceptSpace(
      {Space::Generic, Space::Global, Space::Shared, Space::ClusterShared});
  if (returnsOld && decoder.accept("cas"))
    return decodeCompareAndSwap(decoder, space, ordering);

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
  auto operandRegisters = map_to_vector(
      operands, [](const Source &operand) { return operand.reg; });
  ThreadAccess::Kind accessKind = ThreadAccess::Kind::Reduction;
  if (returnsOld)
    accessKind = kind == Reduction::Kind::Exchange
                     ? ThreadAccess::Kind::Exchange
                     : ThreadAccess::Kind::Atomic;

  return [=](Warp &warp, LaneMask lanes) -> Error {
    unsigned width = getByteWidth(type);
    unsigned size = width * length;
    for (unsigned lane : eachLane(lanes)) {
      Location location = warp.locate(address, lane);
      Expected<uint8_t *> bytes =
          warp.access(lane, location, size, size, Access::Write);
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
      auto visitParts = [&](PartVisitor visit) {
        visitVector(operandRegisters, size, lane, /*isLoaded=*/false, visit);
        visitVector(results, size, lane, /*isLoaded=*/true, visit);
      };
      warp.notify(&Observer::didAccess,
                  ThreadAccess{accessKind, lane, getLaneBit(lane), location,
                               size, ordering, visitParts});
    }
    // The lanes may be spinning on the value.
    if (returnsOld)
      warp.yield(lanes);
    return Error::success();
  };
}

static Scope expectScope(Decoder &decoder) {
  std::optional<Scope> scope = decoder.acceptScope();
  if (!scope)
    decoder.fail("expected one of .cta, .cluster, .gpu, .sys");
  return scope.value_or(Scope::Block);
}

static Ordering expectFenceOrdering(Decoder &decoder) {
  decoder.acceptAny(
      {"sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
  return decoder.acceptOrdering({"sc", "acq_rel", "acquire", "release"},
                                {expectScope(decoder), true, true});
}

static Action decodeFence(Decoder &decoder) {
  Ordering ordering = expectFenceOrdering(decoder);
  if (decoder.accept("mbarrier_init"))
    return announce(&Observer::didFenceInitializations);
  return announce(&Observer::didFence, ordering);
}

static Action decodeProxyFence(Decoder &decoder) {
  if (decoder.accept("async::generic")) {
    Ordering ordering = expectFenceOrdering(decoder);
    return [=](Warp &warp, LaneMask lanes) {
      warp.notify(
          &Observer::didFence, lanes,
          Ordering{.scope = ordering.scope, .acquires = ordering.acquires});
      warp.notify(&Observer::didFenceProxy, lanes, Space::ClusterShared);
      warp.notify(
          &Observer::didFence, lanes,
          Ordering{.scope = ordering.scope, .releases = ordering.releases});
      return Error::success();
    };
  }
  if (decoder.accept("tensormap::generic")) {
    expectScope(decoder);
    if (decoder.expectChoice<bool>({{"acquire", true}, {"release", false}})) {
      decoder.address(Space::Generic);
      decoder.immediate();
    }
    return withoutEffect();
  }
  if (decoder.accept("alias"))
    return withoutEffect();
  decoder.expect("async");
  return announce(&Observer::didFenceProxy,
                  decoder.acceptSpace({Space::Generic, Space::Global,
                                       Space::Shared, Space::ClusterShared}));
}

static Action decodeMembar(Decoder &decoder) {
  auto scope = decoder.expectChoice<Scope>(
      {{"cta", Scope::Block}, {"gl", Scope::Grid}, {"sys", Scope::Grid}});
  return announce(&Observer::didFence, Ordering{scope, true, true});
}

void addAtomicInstructions(InstructionSet &set) {
  set["atom"] = decodeAtomic</*returnsOld=*/true>;
  set["red"] = decodeAtomic</*returnsOld=*/false>;
  set["fence"] = decodeFence;
  set["fence.proxy"] = set["membar.proxy"] = decodeProxyFence;
  set["membar"] = decodeMembar;
}

} // namespace tilering::sim
