//===- CallStack.cpp - One thread's calls and local memory ----------------===//

#include "Machine/CallStack.h"

#include "Machine/Memory.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tilering::sim {

static uint64_t getSavedBytes(const DeviceFunction &callee) {
  constexpr uint64_t returnAddressBytes = 8;
  return returnAddressBytes + (sizeof(uint32_t) * callee.registers.size());
}

CallStack::CallStack(MutableArrayRef<Row> registers, unsigned lane,
                     uint64_t kernelBytes)
    : registers(registers), lane(lane), memory(makePoisonedBytes(kernelBytes)) {
}

bool CallStack::tryToPush(const Call &call) {
  const DeviceFunction &callee = *call.callee;
  // Poison is a NaN only where it is aligned.
  uint64_t base =
      alignTo(memory.size(),
              std::max<uint64_t>(callee.frame.alignment, sizeof(poison)));
  if (base + callee.frame.size + savedBytes + getSavedBytes(callee) >
      maxLocalBytes)
    return false;
  savedBytes += getSavedBytes(callee);
  Frame &frame = frames.emplace_back(Frame{call, memory.size()});
  frame.savedRegisters.reserve(callee.registers.size());
  for (Register reg : callee.registers)
    frame.savedRegisters.push_back(std::exchange(registers[reg][lane], poison));

  memory.resize(base + callee.frame.size);
  fillWith(getMemory().drop_front(base), poison);
  for (auto [offset, reg] : callee.frame.addresses)
    registers[reg][lane] = base + offset;
  return true;
}

Call CallStack::pop() {
  Frame frame = std::move(frames.back());
  frames.pop_back();
  const DeviceFunction &callee = *frame.call.callee;
  for (auto [reg, value] : zip_equal(callee.registers, frame.savedRegisters))
    registers[reg][lane] = value;
  memory.resize(frame.callerBytes);
  savedBytes -= getSavedBytes(callee);
  return frame.call;
}

} // namespace tilering::sim
