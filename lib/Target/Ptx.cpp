//===- Ptx.cpp - From NVVM to LLVM IR and PTX -----------------------------===//

#include "Libdevice.h"
#include "LineTables.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVM/ModuleToObject.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "tilering/Target/Target.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace tilering;

void tilering::registerTranslations(DialectRegistry &registry) {
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  NVVM::registerNVVMTargetInterfaceExternalModels(registry);
}

/// LLVM's NVPTX back end would turn a signed `true` into +1 in bf16, and the
/// optimizer makes such conversions out of those of wider integers.
static void expandSignedBooleans(llvm::Function &function) {
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *conversion = dyn_cast<llvm::SIToFPInst>(&instruction);
    if (!conversion || !conversion->getSrcTy()->isIntOrIntVectorTy(1))
      continue;
    llvm::Type *type = conversion->getType();
    conversion->replaceAllUsesWith(
        llvm::IRBuilder<>(conversion)
            .CreateSelect(conversion->getOperand(0),
                          llvm::ConstantFP::get(type, -1),
                          llvm::ConstantFP::get(type, 0)));
    conversion->eraseFromParent();
  }
}

namespace {
enum class Language { LLVM, Ptx };

/// Unlike upstream's serializer for NVVM, this looks for no CUDA toolkit.
class TextSerializer : public LLVM::ModuleToObject {
public:
  TextSerializer(gpu::GPUModuleOp module, NVVM::NVVMTargetAttr target,
                 Language language)
      : ModuleToObject(*module, target.getTriple(), target.getChip(),
                       target.getFeatures(), target.getO()),
        language(language) {}

private:
  std::optional<SmallVector<std::unique_ptr<llvm::Module>>>
  loadBitcodeFiles(llvm::Module &ir) override {
    return loadLibdevice(cast<gpu::GPUModuleOp>(getOperation()), ir);
  }

  FailureOr<SmallVector<char, 0>> moduleToObject(llvm::Module &ir) override {
    llvm::for_each(ir, expandSignedBooleans);
    // The optimizer has run without its vectorizers. The back end needs its
    // own, to join the loads that the optimizer has taken apart.
    for (llvm::Function &function : ir)
      function.removeFnAttr(llvm::Attribute::NoImplicitFloat);
    if (language == Language::LLVM) {
      SmallVector<char, 0> text;
      llvm::raw_svector_ostream(text) << ir;
      return text;
    }
    FailureOr<llvm::TargetMachine *> machine = getOrCreateTargetMachine();
    if (failed(machine))
      return failure();
    return translateModuleToISA(ir, **machine,
                                [&] { return getOperation().emitError(); });
  }

  Language language;
};
} // namespace

static FailureOr<std::string> translate(gpu::GPUModuleOp module,
                                        Language language) {
  [[maybe_unused]] static const bool isInitialized = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return true;
  }();

  ArrayAttr targets = module.getTargetsAttr();
  if (!targets || targets.size() != 1 || !isa<NVVM::NVVMTargetAttr>(targets[0]))
    return module.emitOpError("must have one target, an #nvvm.target");
  OwningOpRef<gpu::GPUModuleOp> copy = module.clone();
  llvm::for_each(copy->getOps<LLVM::LLVMFuncOp>(), addLineTable);
  std::optional<SmallVector<char, 0>> text =
      TextSerializer(*copy, cast<NVVM::NVVMTargetAttr>(targets[0]), language)
          .run();
  if (!text)
    return failure();
  return std::string(text->begin(), text->end());
}

FailureOr<std::string> tilering::translateToLLVM(gpu::GPUModuleOp module) {
  return translate(module, Language::LLVM);
}

FailureOr<std::string> tilering::translateToPtx(gpu::GPUModuleOp module) {
  return translate(module, Language::Ptx);
}
