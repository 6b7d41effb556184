//===- SymbolTable.cpp - Resolves the names in one kernel -----------------===//

#include "Instructions/SymbolTable.h"

#include "Machine/AddressSpaces.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace tilering::sim {

SymbolTable::SymbolTable(const ptx::Module &module, const ptx::Function &entry,
                         const GlobalAddresses &globals, Kernel &kernel)
    : module(module), kernel(kernel), function(&entry), sink(addRegister()),
      addresses(globals) {
  for (const ptx::Formal &formal : entry.parameters) {
    const ptx::Variable &parameter =
        entry.scopes.front().variables.at(formal.name);
    kernelParameters.insert(&parameter);
    uint64_t offset = addresses[&parameter] = place(parameter, Space::Param);
    kernel.parameters.push_back({offset, parameter.size});
  }
}

const ptx::Function *SymbolTable::lookUpFunction(StringRef name) const {
  auto found = module.functions.find(name);
  return found == module.functions.end() ? nullptr : &found->second;
}

const DeviceFunction &SymbolTable::require(const ptx::Function &callee) {
  DeviceFunction *&decoded = callees[&callee];
  if (!decoded)
    decoded =
        kernel.functions.emplace_back(std::make_unique<DeviceFunction>()).get();
  return *decoded;
}

const ptx::Function *SymbolTable::enterNextFunction() {
  if (numEntered == callees.size())
    return nullptr;
  std::tie(function, owner) = callees.getArrayRef()[numEntered++];
  owner->firstInstruction = kernel.instructions.size();
  owner->parameters = getSlots(function->parameters);
  owner->results = getSlots(function->results);
  return function;
}

std::vector<Slot> SymbolTable::getSlots(ArrayRef<ptx::Formal> formals) {
  const ptx::Scope &signature = function->scopes.front();
  std::vector<Slot> slots;
  for (auto [name, size] : formals) {
    auto variable = signature.variables.find(name);
    if (variable != signature.variables.end())
      slots.push_back(
          {getAddress(variable->second, 0).reg, size, /*isInMemory=*/true});
    else
      slots.push_back({getRegister(signature.registers.at(name), 0).reg, size,
                       /*isInMemory=*/false});
  }
  return slots;
}

Register SymbolTable::addPrivateRegister() {
  Register reg = addRegister();
  if (owner)
    owner->registers.push_back(reg);
  return reg;
}

Register SymbolTable::getConstant(uint64_t value) {
  auto [found, isNew] = constants.try_emplace(value);
  if (isNew) {
    found->second = addRegister();
    kernel.constants.emplace_back(found->second, value);
  }
  return found->second;
}

uint64_t SymbolTable::place(const ptx::Variable &variable, Space space) {
  auto append = [&](uint64_t &size, uint64_t base) {
    uint64_t address = alignTo(base + size, variable.alignment);
    size = address + variable.size - base;
    return address;
  };
  if (space == Space::Shared)
    return append(kernel.staticSharedBytes, firstSharedOffset);
  if (space == Space::Local && owner) {
    owner->frame.alignment =
        std::max(owner->frame.alignment, variable.alignment);
    return append(owner->frame.size, 0);
  }
  if (space == Space::Local)
    return append(kernel.localBytes, 0);
  assert(space == Space::Param && "globals are placed beforehand");
  return append(kernel.parameterBytes, 0);
}

SymbolTable::Value SymbolTable::getAddress(const ptx::Variable &variable,
                                           uint64_t offset) {
  if (variable.space == Space::Shared)
    kernel.sharedAlignment =
        std::max(kernel.sharedAlignment, variable.alignment);
  if (variable.isDynamic) {
    dynamicAlignment = std::max(dynamicAlignment, variable.alignment);
    auto [found, isNew] = dynamicAddresses.try_emplace(offset);
    if (isNew)
      found->second = addRegister();
    return {.reg = found->second, .type = Type::U64, .space = Space::Shared};
  }
  // The parameters of a call are the thread's own.
  bool isOfCall =
      variable.space == Space::Param && !kernelParameters.contains(&variable);
  Space space = isOfCall ? Space::Local : variable.space;
  auto [found, isNew] = addresses.try_emplace(&variable);
  if (isNew)
    found->second = place(variable, space);
  return {.reg = getAddressRegister(space, found->second + offset),
          .type = Type::U64,
          .space = space,
          .size = variable.size};
}

Register SymbolTable::getAddressRegister(Space space, uint64_t offset) {
  if (space == Space::Shared) {
    auto [found, isNew] = staticAddresses.try_emplace(offset);
    if (isNew)
      found->second = addRegister();
    return found->second;
  }
  if (space != Space::Local || !owner)
    return getConstant(offset);
  auto [found, isNew] = owner->frame.addresses.try_emplace(offset);
  if (isNew)
    found->second = addPrivateRegister();
  return found->second;
}

void SymbolTable::finish() {
  uint64_t base =
      alignTo(firstSharedOffset + kernel.staticSharedBytes, dynamicAlignment);
  kernel.staticSharedBytes = base - firstSharedOffset;
  for (auto [offset, reg] : staticAddresses)
    kernel.sharedAddresses.emplace_back(reg, offset);
  for (auto [offset, reg] : dynamicAddresses)
    kernel.sharedAddresses.emplace_back(reg, base + offset);
}

SymbolTable::Value
SymbolTable::getRegister(const ptx::RegisterDeclaration &declaration,
                         uint64_t index) {
  auto [found, isNew] = registers.try_emplace({&declaration, index});
  if (isNew) {
    found->second = addPrivateRegister();
    kernel.registerWidths[found->second] = getBitWidth(declaration.type);
  }
  return {found->second, declaration.type, /*isWritable=*/true};
}

std::optional<SymbolTable::Value>
SymbolTable::lookUpRegister(StringRef name, const ptx::Scope &scope) {
  if (auto single = scope.registers.find(name); single != scope.registers.end())
    return getRegister(single->second, 0);
  StringRef stem = name.rtrim("0123456789");
  auto range = scope.registerRanges.find(stem);
  uint64_t index = 0;
  if (range == scope.registerRanges.end() ||
      name.drop_front(stem.size()).getAsInteger(10, index) ||
      index >= range->second.count)
    return std::nullopt;
  return getRegister(range->second, index);
}

using SpecialReader = decltype(SpecialRegister::read);

/// A grid without clusters has clusters of one block.
static SpecialReader findVectorReader(StringRef name) {
  using At = const ThreadPosition &;
  return StringSwitch<SpecialReader>(name)
      .Case("%tid", [](At at, unsigned axis) { return at.thread[axis]; })
      .Case("%ntid", [](At at, unsigned axis) { return at.blockSize[axis]; })
      .Case("%ctaid", [](At at, unsigned axis) { return at.block[axis]; })
      .Case("%nctaid", [](At at, unsigned axis) { return at.gridSize[axis]; })
      .Case("%clusterid",
            [](At at, unsigned axis) {
              return at.block[axis] / at.clusterSize[axis];
            })
      .Case("%nclusterid",
            [](At at, unsigned axis) {
              return at.gridSize[axis] / at.clusterSize[axis];
            })
      .Case("%cluster_ctaid",
            [](At at, unsigned axis) {
              return at.block[axis] % at.clusterSize[axis];
            })
      .Case("%cluster_nctaid",
            [](At at, unsigned axis) { return at.clusterSize[axis]; })
      .Default(nullptr);
}

static SpecialReader findScalarReader(StringRef name) {
  using At = const ThreadPosition &;
  return StringSwitch<SpecialReader>(name)
      .Case("%laneid", [](At at, unsigned) { return at.lane; })
      .Case("%warpid", [](At at, unsigned) { return at.warp; })
      .Case("WARP_SZ", [](At, unsigned) { return warpSize; })
      .Case("%lanemask_eq", [](At at, unsigned) { return 1U << at.lane; })
      .Case("%lanemask_lt", [](At at, unsigned) { return ~(~0U << at.lane); })
      .Case("%lanemask_le", [](At at, unsigned) { return ~(~1U << at.lane); })
      .Case("%lanemask_gt", [](At at, unsigned) { return ~1U << at.lane; })
      .Case("%lanemask_ge", [](At at, unsigned) { return ~0U << at.lane; })
      .Case("%dynamic_smem_size",
            [](At at, unsigned) { return at.dynamicSharedBytes; })
      .Case("%cluster_ctarank", [](At at, unsigned) { return at.rank; })
      .Case("%is_explicit_cluster",
            [](At at, unsigned) -> uint32_t { return at.isExplicitCluster; })
      .Case("%cluster_nctarank",
            [](At at, unsigned) { return product_of(at.clusterSize); })
      .Default(nullptr);
}

std::optional<SymbolTable::Value>
SymbolTable::lookUpSpecialRegister(const ptx::Operand &name) {
  bool isScalar = name.component.empty();
  std::optional<unsigned> axis =
      StringSwitch<std::optional<unsigned>>(name.component)
          .Cases({"", ".x"}, 0)
          .Case(".y", 1)
          .Case(".z", 2)
          .Default(std::nullopt);
  SpecialReader read =
      isScalar ? findScalarReader(name.name) : findVectorReader(name.name);
  if (!axis || !read)
    return std::nullopt;
  Type type = name.name == "%is_explicit_cluster" ? Type::Pred : Type::U32;
  for (const SpecialRegister &special : kernel.specialRegisters)
    if (special.read == read && special.axis == *axis)
      return Value{special.reg, type};
  kernel.specialRegisters.push_back({addRegister(), read, *axis});
  return Value{kernel.specialRegisters.back().reg, type};
}

std::optional<SymbolTable::Value>
SymbolTable::lookUpValue(const ptx::Operand &name, unsigned scope) {
  if (!name.component.empty())
    return lookUpSpecialRegister(name);
  for (std::optional at = scope; at; at = function->scopes[*at].parent) {
    const ptx::Scope &names = function->scopes[*at];
    if (std::optional<Value> reg = lookUpRegister(name.name, names))
      return reg;
    if (auto found = names.variables.find(name.name);
        found != names.variables.end())
      return getAddress(found->second, name.value);
  }
  if (auto found = module.variables.find(name.name);
      found != module.variables.end())
    return getAddress(found->second, name.value);
  return lookUpSpecialRegister(name);
}

template <typename T>
const T *SymbolTable::lookUp(StringMap<T> ptx::Scope::*names, StringRef name,
                             unsigned scope) const {
  for (std::optional at = scope; at; at = function->scopes[*at].parent) {
    const StringMap<T> &declared = function->scopes[*at].*names;
    if (auto found = declared.find(name); found != declared.end())
      return &found->second;
  }
  return nullptr;
}

std::optional<unsigned> SymbolTable::lookUpLabel(StringRef name,
                                                 unsigned scope) const {
  const unsigned *target = lookUp(&ptx::Scope::labels, name, scope);
  if (!target)
    return std::nullopt;
  return *target + (owner ? owner->firstInstruction : 0);
}

ArrayRef<StringRef> SymbolTable::lookUpBranchTargets(StringRef name,
                                                     unsigned scope) const {
  const auto *targets = lookUp(&ptx::Scope::branchTargets, name, scope);
  return targets ? ArrayRef(*targets) : ArrayRef<StringRef>();
}

} // namespace tilering::sim
