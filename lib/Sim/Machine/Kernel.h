//===- Kernel.h - A kernel that is ready to run -----------------*- C++ -*-===//
//
// Instructions are decoded once, into closures that act on a whole warp.
// Literals, addresses of variables and special registers all become registers
// with an initial value, so an operand is always a row of the register file.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_MACHINE_KERNEL_H
#define TILERING_LIB_SIM_MACHINE_KERNEL_H

#include "PTX/Syntax.h"

#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/bit.h"
#include "llvm/ADT/iterator.h"
#include "llvm/ADT/iterator_range.h"
#include "llvm/Support/Error.h"

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tilering::sim {

class Warp;

constexpr unsigned warpSize = 32;
constexpr unsigned warpsPerWarpgroup = 4;

/// One bit for each lane of a warp.
using LaneMask = uint32_t;
constexpr LaneMask allLanes = ~LaneMask{0};

constexpr LaneMask getLaneBit(unsigned lane) { return LaneMask{1} << lane; }
inline unsigned getFirstLane(LaneMask lanes) {
  return llvm::countr_zero(lanes);
}

class LaneIterator
    : public llvm::iterator_facade_base<LaneIterator, std::forward_iterator_tag,
                                        unsigned, int, unsigned *, unsigned> {
public:
  explicit LaneIterator(LaneMask rest) : rest(rest) {}

  bool operator==(const LaneIterator &other) const {
    return rest == other.rest;
  }
  unsigned operator*() const { return getFirstLane(rest); }
  LaneIterator &operator++() {
    rest &= rest - 1;
    return *this;
  }

private:
  LaneMask rest;
};

inline llvm::iterator_range<LaneIterator> eachLane(LaneMask lanes) {
  return {LaneIterator(lanes), LaneIterator(0)};
}

/// One register in every lane. The bits above a value's type mean nothing.
using Row = std::array<uint64_t, warpSize>;
/// The index of a row in a warp's register file.
using Register = uint32_t;

/// A register, read as one type.
struct Source {
  /// Drops the bits above the type, then extends the sign or negates a
  /// predicate. It has no branch, so that loops over lanes vectorize.
  uint64_t extract(uint64_t bits) const {
    return ((bits & mask) ^ flip) - bias;
  }

  Register reg = 0;
  uint64_t mask = 0;
  uint64_t flip = 0;
  uint64_t bias = 0;
};

struct Address {
  Space space = Space::Generic;
  Source base;
  uint64_t offset = 0;
};

/// What an instruction does for those lanes of a warp that execute it.
using Action = llvm::unique_function<llvm::Error(Warp &, LaneMask) const>;

/// The lanes that must have arrived before an instruction executes.
struct Rendezvous {
  Source members;
  /// Whether lanes may also wait at another instruction of the same name.
  bool spansInstructions = false;
  /// Whether the result is undefined once any lane has exited.
  bool needsWholeWarp = false;
  /// Whether all lanes must agree on the instruction's guard.
  bool isAligned = false;
  /// Whether all warps of the warpgroup must execute the instruction.
  bool spansWarpgroup = false;
  bool ordersMemory = false;
};

/// What an instruction does with the values of its operands.
enum class Purpose : uint8_t {
  /// Its results depend on them alone, and it has no other effect.
  Compute,
  /// The same, for a copy of a whole register.
  Move,
  /// Between registers and memory, or to and from a function.
  Transfer,
  /// A `wgmma.mma_async`.
  Product,
  /// They steer what the thread or the hardware does.
  Control,
};

struct Instruction {
  Action action;
  std::optional<Source> guard;
  std::optional<Rendezvous> rendezvous;
  /// Of the lanes that have diverged, those at the lowest rank run first.
  unsigned rank = 0;
  unsigned line = 0;
  ptx::Origin origin;
  std::string opcode;
  Purpose purpose = Purpose::Control;
  /// The registers that the operands name, each once. `reads` includes
  /// `addresses`, but not the guard.
  llvm::SmallVector<Register, 4> reads;
  llvm::SmallVector<Register, 2> writes;
  llvm::SmallVector<Register, 2> addresses;
};

/// Where a thread is, which is all that special registers depend on.
struct ThreadPosition {
  Dim3 gridSize;
  Dim3 clusterSize;
  Dim3 blockSize;
  Dim3 block;
  Dim3 thread;
  unsigned warp;
  unsigned lane;
  uint32_t dynamicSharedBytes;
  unsigned rank;
  bool isExplicitCluster;
};

struct SpecialRegister {
  Register reg;
  uint32_t (*read)(const ThreadPosition &, unsigned axis);
  unsigned axis;
};

struct Parameter {
  uint64_t offset;
  uint64_t size;
};

/// Where one side of a call has an argument or a result.
struct Slot {
  /// Holds the value, or its address in local memory.
  Register reg;
  uint64_t size;
  bool isInMemory;
};

/// The `.local` and `.param` variables of one call.
struct FrameLayout {
  uint64_t size = 0;
  uint64_t alignment = 1;
  /// Registers that hold the address of an offset into the frame.
  std::map<uint64_t, Register> addresses;
};

struct DeviceFunction {
  unsigned firstInstruction = 0;
  std::vector<Slot> parameters;
  std::vector<Slot> results;
  /// Those that each call has to itself.
  std::vector<Register> registers;
  FrameLayout frame;
};

/// Of one thread, with the frames of its calls.
constexpr uint64_t maxLocalBytes = 512 << 10;

struct Kernel {
  /// Returns text such as "PTX line 17 (gemm.mlir:4:9)".
  std::string describePlace(unsigned index) const;

  std::string name;
  ptx::LaunchBounds bounds;
  std::vector<Parameter> parameters;
  /// Those of the entry and then of each function. Each part ends with a `ret`.
  std::vector<Instruction> instructions;
  /// Those that the kernel can reach. Instructions point to them.
  std::vector<std::unique_ptr<DeviceFunction>> functions;
  ptx::FileNames files;
  unsigned numRegisters = 0;
  /// In bits, or 0 for a register that the PTX does not declare.
  std::vector<uint8_t> registerWidths;
  std::vector<std::pair<Register, uint64_t>> constants;
  /// Registers that hold the address of an offset into the block's shared
  /// memory.
  std::vector<std::pair<Register, uint64_t>> sharedAddresses;
  std::vector<SpecialRegister> specialRegisters;
  uint64_t parameterBytes = 0;
  uint64_t localBytes = 0;
  /// Includes the padding that aligns dynamic shared memory.
  uint64_t staticSharedBytes = 0;
  /// The largest that a shared variable declares.
  uint64_t sharedAlignment = 1;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_MACHINE_KERNEL_H
