//===- SymbolTable.h - Resolves the names in one kernel ---------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_INSTRUCTIONS_SYMBOLTABLE_H
#define TILERING_LIB_SIM_INSTRUCTIONS_SYMBOLTABLE_H

#include "Machine/Kernel.h"

#include "llvm/ADT/DenseMap.h"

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
  };

  SymbolTable(const ptx::Module &module, const ptx::Entry &entry,
              const GlobalAddresses &globals, Kernel &kernel);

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
  Register addRegister() { return kernel.numRegisters++; }
  std::optional<Value> lookUpRegister(llvm::StringRef name,
                                      const ptx::Scope &scope);
  std::optional<Value> lookUpSpecialRegister(const ptx::Operand &name);
  Value getAddress(const ptx::Variable &variable, uint64_t offset);
  uint64_t place(const ptx::Variable &variable);

  template <typename T>
  const T *lookUp(llvm::StringMap<T> ptx::Scope::*names, llvm::StringRef name,
                  unsigned scope) const;

  const ptx::Module &module;
  const ptx::Entry &entry;
  Kernel &kernel;
  Register sink;
  GlobalAddresses addresses;
  llvm::DenseMap<std::pair<const ptx::RegisterDeclaration *, uint64_t>,
                 Register>
      registers;
  std::map<uint64_t, Register> constants;
  /// Registers that hold an offset into dynamic shared memory.
  std::map<uint64_t, Register> dynamicAddresses;
  uint64_t dynamicAlignment = 1;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_INSTRUCTIONS_SYMBOLTABLE_H
