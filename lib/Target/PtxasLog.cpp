//===- PtxasLog.cpp - What ptxas says about kernels -----------------------===//

#include "PtxasLog.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tilering;

/// Returns the number before `unit` in `line`, as in "Used 168 registers".
static std::optional<unsigned> findFigure(StringRef line, StringRef unit) {
  size_t end = line.find((" " + unit).str());
  unsigned figure = 0;
  if (end == StringRef::npos ||
      line.take_front(end).rsplit(' ').second.getAsInteger(10, figure))
    return std::nullopt;
  return figure;
}

/// Returns the first op that `matches` in `kernel` or in what it calls.
static Operation *findReachable(Operation *kernel, SymbolTable &symbols,
                                function_ref<bool(Operation *)> matches) {
  SetVector<Operation *> functions;
  functions.insert(kernel);
  Operation *found = nullptr;
  for (size_t next = 0; next < functions.size() && !found; ++next)
    functions[next]->walk([&](Operation *op) {
      if (!found && matches(op))
        found = op;
      if (auto call = dyn_cast<LLVM::CallOp>(op); call && call.getCallee())
        functions.insert(symbols.lookup(*call.getCallee()));
    });
  return found;
}

static bool isLoadInClusterForm(Operation *op) {
  return isa<NVVM::CpAsyncBulkGlobalToSharedClusterOp,
             NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp>(op) &&
         cast<LLVM::LLVMPointerType>(op->getOperand(0).getType())
                 .getAddressSpace() == NVVM::NVVMMemorySpace::SharedCluster;
}

/// Note C7506 names no kernel, and blames a call that the source does not have.
/// Returns false if `kernel` cannot be the one that it is about.
static bool explainIgnoredSplit(Operation *kernel, SymbolTable &symbols,
                                RegisterUse use) {
  Operation *copy = findReachable(kernel, symbols, isLoadInClusterForm);
  if (!copy ||
      !findReachable(kernel, symbols, llvm::IsaPred<NVVM::SetMaxRegisterOp>))
    return false;
  InFlightDiagnostic warning =
      emitWarning(copy->getLoc())
      << "ptxas ignores the roles' 'registers' (C7506) and gives every thread "
      << use.count << ", because on this chip it guards the cluster form of a "
      << "load with a call";
  warning.attachNote(kernel->getLoc())
      << "load into the block's own view and mbarrier, without multicast, for "
         "the CTA-local form; or leave out 'registers'";
  return true;
}

DenseMap<Operation *, RegisterUse> tilering::reportLog(gpu::GPUModuleOp module,
                                                       StringRef log) {
  DenseMap<Operation *, RegisterUse> registers;
  SymbolTable symbols(module);
  Operation *current = module;
  StringRef ignoredSplit;
  for (StringRef line : llvm::split(log, '\n')) {
    // A line is about the function that it quotes, or else the last one named.
    StringRef quoted = line.rsplit('\'').first.rsplit('\'').second;
    if (line.contains("Compiling entry function"))
      quoted = line.split('\'').second.split('\'').first;
    if (Operation *named = symbols.lookup(quoted))
      current = named;

    StringRef message = line.split(": ").second.trim();
    if (line.contains("(C7506)"))
      ignoredSplit = message;
    else if (line.contains("error   :") || line.contains("fatal   :"))
      emitError(current->getLoc()) << "ptxas: " << message;
    else if (line.contains("warning :") || line.contains("(C75"))
      emitWarning(current->getLoc()) << "ptxas: " << message;
    else if (unsigned spilled =
                 findFigure(line, "bytes spill stores").value_or(0))
      emitWarning(current->getLoc())
          << "ptxas spills " << spilled
          << " bytes of registers; use smaller tiles or more warps";
    else if (std::optional<unsigned> used = findFigure(line, "registers"))
      registers[current].count = *used;
  }
  if (ignoredSplit.empty())
    return registers;

  bool isExplained = false;
  for (Operation &kernel : *module.getBody()) {
    auto use = registers.find(&kernel);
    if (use != registers.end() &&
        explainIgnoredSplit(&kernel, symbols, use->second))
      isExplained = use->second.ignoresSplit = true;
  }
  if (!isExplained)
    emitWarning(module.getLoc()) << "ptxas: " << ignoredSplit;
  return registers;
}
