//===- CallStack.h - One thread's calls and local memory --------*- C++ -*-===//
//
// A function has one set of registers, which a call saves and a return
// restores. Lanes can thus meet in a function, whoever called it.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_MACHINE_CALLSTACK_H
#define TILERING_LIB_SIM_MACHINE_CALLSTACK_H

#include "Machine/Kernel.h"

#include "llvm/ADT/ArrayRef.h"

namespace tilering::sim {

struct Call {
  const DeviceFunction *callee;
  /// The index of the `call`.
  unsigned instruction;
  /// Where the caller wants the results.
  llvm::ArrayRef<Slot> results;
};

class CallStack {
public:
  CallStack(llvm::MutableArrayRef<Row> registers, unsigned lane,
            uint64_t kernelBytes);

  /// The kernel's local variables, followed by the frame of each call.
  llvm::MutableArrayRef<uint8_t> getMemory() { return memory; }
  uint64_t getMemoryBytes() const { return memory.size(); }

  size_t getDepth() const { return frames.size(); }
  /// Counts outward from the innermost call.
  const Call &getCall(size_t level = 0) const {
    return frames[frames.size() - 1 - level].call;
  }

  /// Gives the callee poisoned registers and a frame, unless the stack is full.
  [[nodiscard]] bool tryToPush(const Call &call);
  Call pop();

private:
  struct Frame {
    Call call;
    uint64_t callerBytes;
    std::vector<uint64_t> savedRegisters;
  };

  llvm::MutableArrayRef<Row> registers;
  unsigned lane;
  std::vector<uint8_t> memory;
  std::vector<Frame> frames;
  /// What the saved registers and return addresses would take on a GPU.
  uint64_t savedBytes = 0;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_CALLSTACK_H
