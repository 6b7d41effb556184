//===- Bundle.cpp - Bundles, and what ptxas says about them ---------------===//

#include "Ptxas.h"
#include "PtxasLog.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Chip/Chip.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Target/Target.h"

using namespace mlir;
using namespace tilering;

/// The roles' registers come out of what ptxas really gave the block.
static LogicalResult checkRegisterSplit(LLVM::LLVMFuncOp kernel,
                                        const Chip &chip, int64_t threads,
                                        int64_t registers) {
  auto occupancy = kernel->getAttrOfType<IntegerAttr>(
      NVVM::NVVMDialect::getMinctasmAttrName());
  int64_t planned = chip.getEntryRegisters(threads / threadsPerWarp,
                                           occupancy ? occupancy.getInt() : 1);
  WalkResult result = kernel.walk(
      [](NVVM::SetMaxRegisterOp) { return WalkResult::interrupt(); });
  if (!result.wasInterrupted() ||
      llvm::alignTo(registers, chip.registerGranule) ==
          static_cast<uint64_t>(planned))
    return success();
  return emitError(kernel.getLoc())
         << "the roles' registers assume that each thread starts with "
         << planned << ", but ptxas gave it " << registers;
}

/// Before 13.3, ptxas may move a copy of a register above the wait for a
/// `wgmma` that still uses it.
static void warnOfOldAssembler(LLVM::LLVMFuncOp kernel,
                               const llvm::VersionTuple &version) {
  if (version >= llvm::VersionTuple(13, 3))
    return;
  WalkResult result =
      kernel.walk([](NVVM::WgmmaWaitGroupSyncOp op) -> WalkResult {
        return failure(op.getGroup() > 0);
      });
  if (result.wasInterrupted())
    emitWarning(kernel.getLoc())
        << "ptxas " << version.getAsString()
        << " is known to touch registers that an unfinished wgmma uses, and "
           "this kernel keeps one in flight; use ptxas 13.3 or newer";
}

FailureOr<Bundle> tilering::translateToBundle(gpu::GPUModuleOp module,
                                              StringRef ptxas) {
  FailureOr<std::string> ptx = translateToPtx(module);
  if (failed(ptx))
    return failure();
  StringRef name =
      cast<NVVM::NVVMTargetAttr>(module.getTargetsAttr()[0]).getChip();
  const Chip *chip = findChip(name);
  if (!chip)
    return emitError(module.getLoc(), describeUnknownChip(name));

  llvm::Expected<Assembly> assembly = assemble(ptxas, *ptx, chip->name);
  if (!assembly)
    return emitError(module.getLoc(), llvm::toString(assembly.takeError()));
  DenseMap<Operation *, RegisterUse> registers =
      reportLog(module, assembly->log);
  if (!assembly->cubin)
    return emitError(module.getLoc(), "ptxas could not assemble the kernels");

  Bundle bundle;
  bundle.modules.push_back({chip->name.str(), chip->computeCapability, *ptx,
                            *assembly->cubin, assembly->version.getAsString()});
  for (auto kernel : module.getOps<LLVM::LLVMFuncOp>()) {
    auto json = kernel->getAttrOfType<StringAttr>(manifestAttrName);
    if (!json)
      continue;
    llvm::Expected<KernelManifest> manifest = parseManifest(json);
    if (!manifest)
      return emitError(kernel.getLoc(), llvm::toString(manifest.takeError()));
    RegisterUse use = registers.lookup(kernel);
    for (Variant &variant : manifest->variants) {
      variant.registers = use.count;
      if (!use.ignoresSplit &&
          failed(checkRegisterSplit(kernel, *chip, variant.block[0],
                                    variant.registers)))
        return failure();
    }
    warnOfOldAssembler(kernel, assembly->version);
    // A kernel's general variant follows it.
    if (!bundle.kernels.empty() && bundle.kernels.back().name == manifest->name)
      llvm::append_range(bundle.kernels.back().variants, manifest->variants);
    else
      bundle.kernels.push_back(std::move(*manifest));
  }
  return bundle;
}
