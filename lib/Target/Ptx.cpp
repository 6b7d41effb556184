//===- Ptx.cpp - From NVVM to LLVM IR and PTX -----------------------------===//

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVM/ModuleToObject.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "tilering/Target/Target.h"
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
  FailureOr<SmallVector<char, 0>> moduleToObject(llvm::Module &ir) override {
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
  std::optional<SmallVector<char, 0>> text =
      TextSerializer(module, cast<NVVM::NVVMTargetAttr>(targets[0]), language)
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
