//===- Call.cpp - Calls, and the end of a function or thread --------------===//

#include "Instructions/Decoder.h"
#include "Machine/SystemCalls.h"

using namespace llvm;

namespace tilering::sim {

/// The values of some slots, one after the other.
using Bytes = SmallVector<uint8_t, 64>;

static MutableArrayRef<uint8_t> getBytes(Warp &warp, unsigned lane,
                                         const Slot &slot) {
  uint64_t &bits = warp[slot.reg][lane];
  if (slot.isInMemory)
    return warp.getCallStack(lane).getMemory().slice(bits, slot.size);
  return {reinterpret_cast<uint8_t *>(&bits), slot.size};
}

static Bytes load(Warp &warp, unsigned lane, ArrayRef<Slot> slots) {
  warp.notify(&Observer::willReadSlots, lane, slots);
  Bytes values;
  for (const Slot &slot : slots)
    append_range(values, getBytes(warp, lane, slot));
  return values;
}

static void store(Warp &warp, unsigned lane, ArrayRef<Slot> slots,
                  ArrayRef<uint8_t> values) {
  for (const Slot &slot : slots) {
    copy(values.take_front(slot.size), getBytes(warp, lane, slot).begin());
    values = values.drop_front(slot.size);
  }
  warp.notify(&Observer::didWriteSlots, lane, slots);
}

/// Fails unless `slots` has the given `sizes`.
template <typename Sizes>
static void checkSizes(Decoder &decoder, StringRef what, ArrayRef<Slot> slots,
                       const Sizes &sizes) {
  auto actual = map_range(slots, [](const Slot &slot) { return slot.size; });
  if (!equal(actual, sizes))
    decoder.fail(formatv("expected {0} of [{1}] bytes, but found [{2}]", what,
                         make_range(sizes.begin(), sizes.end()), actual));
}

static auto getSizes(ArrayRef<ptx::Formal> formals) {
  return map_range(formals,
                   [](const ptx::Formal &formal) { return formal.size; });
}

static Action decodeSystemCall(Decoder &decoder, StringRef name,
                               const std::vector<Slot> &results,
                               const std::vector<Slot> &arguments) {
  const SystemCall *callee = findSystemCall(name);
  if (!callee)
    return decoder.fail("the function '" + name + "' has no body");
  decoder.setPurpose(Purpose::Control);
  checkSizes(decoder, "results", results, callee->resultSizes);
  checkSizes(decoder, "arguments", arguments, callee->parameterSizes);
  return forEachLane([=](Warp &warp, unsigned lane) -> Error {
    SmallVector<uint64_t> values;
    for (const Slot &slot : arguments)
      values.push_back(loadBits(getBytes(warp, lane, slot).data(), slot.size));
    Expected<uint64_t> result = callee->run(warp, lane, values);
    if (!result)
      return result.takeError();
    for (const Slot &slot : results)
      storeBits(getBytes(warp, lane, slot).data(), *result, slot.size);
    return Error::success();
  });
}

static Action decodeCall(Decoder &decoder) {
  decoder.accept("uni");
  std::vector<Slot> results = decoder.resultSlots();
  const ptx::Function *syntax = decoder.function();
  if (!syntax)
    return {};
  std::vector<Slot> arguments = decoder.argumentSlots(syntax->parameters);
  checkSizes(decoder, "results", results, getSizes(syntax->results));
  checkSizes(decoder, "arguments", arguments, getSizes(syntax->parameters));
  if (!syntax->hasBody())
    return decodeSystemCall(decoder, syntax->name, results, arguments);

  decoder.setPurpose(Purpose::Transfer);
  const DeviceFunction *callee = &decoder.getSymbols().require(*syntax);
  return forEachLane([=](Warp &warp, unsigned lane) -> Error {
    Bytes values = load(warp, lane, arguments);
    if (!warp.getCallStack(lane).tryToPush(
            {callee, warp.getCurrentInstruction(), results}))
      return warp.fault(lane, CUDA_ERROR_HARDWARE_STACK_ERROR,
                        "the call overflows the thread's stack of {0} bytes",
                        maxLocalBytes);
    store(warp, lane, callee->parameters, values);
    warp.jump(getLaneBit(lane), callee->firstInstruction);
    return Error::success();
  });
}

static Action decodeExit(Decoder &decoder) {
  decoder.accept("uni");
  decoder.endPath();
  return [](Warp &warp, LaneMask lanes) {
    warp.exit(lanes);
    return Error::success();
  };
}

static Action decodeRet(Decoder &decoder) {
  if (!decoder.getSymbols().isInDeviceFunction())
    return decodeExit(decoder);
  decoder.accept("uni");
  decoder.endPath();
  return forEachLane([](Warp &warp, unsigned lane) {
    CallStack &stack = warp.getCallStack(lane);
    Bytes values = load(warp, lane, stack.getCall().callee->results);
    Call call = stack.pop();
    store(warp, lane, call.results, values);
    warp.jump(getLaneBit(lane), call.instruction + 1);
    return Error::success();
  });
}

void addCallInstructions(InstructionSet &set) {
  set["call"] = decodeCall;
  set["ret"] = decodeRet;
  set["exit"] = decodeExit;
}

} // namespace tilering::sim
