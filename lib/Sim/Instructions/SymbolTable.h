//===- SymbolTable.h - Resolves the names in one kernel ---------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_INSTRUCTIONS_SYMBOLTABLE_H
#define TILERING_LIB_SIM_INSTRUCTIONS_SYMBOLTABLE_H

#include "Machine/Kernel.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace tilering::sim {

/// Where a module's `.global` and `.const` variables lie.
using GlobalAddresses = llvm::DenseMap<const ptx::Variable *, uint64_t>;

/// Gives registers and variables their places in a kernel when they are first
/// used, so that those which are only declared cost nothing.
class SymbolTable {
public:
  struct Value {
    Register reg;
    Type type;
    bool isWritable = false;
    /// Of the variable, if the value is the address of one.
    Space space = Space::Generic;
    uint64_t size = 0;
  };

  /// Starts with the names of `entry`.
  SymbolTable(const ptx::Module &module, const ptx::Function &entry,
              const GlobalAddresses &globals, Kernel &kernel);

  /// Moves on to the names of a function that is called and has yet to be
  /// decoded, whose instructions come next. Returns null if there is none.
  const ptx::Function *enterNextFunction();
  bool isInDeviceFunction() const { return owner != nullptr; }

  /// Returns null if the module does not even declare it.
  const ptx::Function *lookUpFunction(llvm::StringRef name) const;
  /// Makes `callee` part of the kernel. The result is filled in later.
  const DeviceFunction &require(const ptx::Function &callee);

  /// Finds a register, a special register, or a variable's address.
  std::optional<Value> lookUpValue(const ptx::Operand &name, unsigned scope);
  std::optional<unsigned> lookUpLabel(llvm::StringRef name,
                                      unsigned scope) const;
  llvm::ArrayRef<llvm::StringRef> lookUpBranchTargets(llvm::StringRef name,
                                                      unsigned scope) const;

  Register getConstant(uint64_t value);
  /// Takes the results that are written to `_`.
  Register getSink() const { return sink; }

  /// Places dynamic shared memory after all static variables.
  void finish();

private:
  Register addRegister() {
    kernel.registerWidths.push_back(0);
    return kernel.numRegisters++;
  }
  /// Adds a register that each call of the current function has to itself.
  Register addPrivateRegister();
  std::vector<Slot> getSlots(llvm::ArrayRef<ptx::Formal> formals);
  Value getRegister(const ptx::RegisterDeclaration &declaration,
                    uint64_t index);
  std::optional<Value> lookUpRegister(llvm::StringRef name,
                                      const ptx::Scope &scope);
  std::optional<Value> lookUpSpecialRegister(const ptx::Operand &name);
  Value getAddress(const ptx::Variable &variable, uint64_t offset);
  /// A frame moves with each call, and shared memory with each block.
  Register getAddressRegister(Space space, uint64_t offset);
  uint64_t place(const ptx::Variable &variable, Space space);

  template <typename T>
  const T *lookUp(llvm::StringMap<T> ptx::Scope::*names, llvm::StringRef name,
                  unsigned scope) const;

  const ptx::Module &module;
  Kernel &kernel;
  /// The function whose names are in scope, and unless that is the entry, what
  /// it becomes.
  const ptx::Function *function;
  DeviceFunction *owner = nullptr;
  /// In the order of the kernel's functions.
  llvm::MapVector<const ptx::Function *, DeviceFunction *> callees;
  size_t numEntered = 0;
  Register sink;
  /// Of a function's own variables, the offsets into its frame.
  GlobalAddresses addresses;
  llvm::DenseSet<const ptx::Variable *> kernelParameters;
  llvm::DenseMap<std::pair<const ptx::RegisterDeclaration *, uint64_t>,
                 Register>
      registers;
  std::map<uint64_t, Register> constants;
  /// Registers that hold an offset into dynamic shared memory.
  std::map<uint64_t, Register> dynamicAddresses;
  /// The same for offsets into static shared memory.
  std::map<uint64_t, Register> staticAddresses;
  uint64_t dynamicAlignment = 1;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_INSTRUCTIONS_SYMBOLTABLE_H
