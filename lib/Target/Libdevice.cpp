//===- Libdevice.cpp - NVIDIA's math library ------------------------------===//

#include "Libdevice.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tilering/Target/Target.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace tilering;

static constexpr StringRef defaultPath =
#include "DefaultLibdevice.inc"
    ;

static NVVM::NVVMTargetAttr getTarget(gpu::GPUModuleOp module) {
  return cast<NVVM::NVVMTargetAttr>(module.getTargetsAttr()[0]);
}

void tilering::setLibdevice(gpu::GPUModuleOp module, StringRef path) {
  Builder builder(module);
  NVVM::NVVMTargetAttr old = getTarget(module);
  module.setTargetsAttr(
      builder.getArrayAttr(builder.getAttr<NVVM::NVVMTargetAttr>(
          old.getO(), old.getTriple(), old.getChip(), old.getFeatures(),
          old.getFlags(), builder.getStrArrayAttr(path))));
}

static StringRef getPath(gpu::GPUModuleOp module) {
  if (ArrayAttr files = getTarget(module).getLink(); files && !files.empty())
    if (auto path = dyn_cast<StringAttr>(files[0]))
      return path;
  return defaultPath;
}

/// Leaves the bodies of functions unread until the linker asks for them.
static llvm::Expected<std::unique_ptr<llvm::Module>>
readLazily(StringRef path, llvm::LLVMContext &context) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::errorCodeToError(file.getError());
  return llvm::getOwningLazyBitcodeModule(std::move(*file), context);
}

FailureOr<SmallVector<std::unique_ptr<llvm::Module>>>
tilering::loadLibdevice(gpu::GPUModuleOp module, llvm::Module &ir) {
  SmallVector<LLVM::CallOp> calls;
  module.walk([&](LLVM::CallOp call) {
    if (call.getCallee().value_or("").starts_with("__nv_"))
      calls.push_back(call);
  });
  SmallVector<std::unique_ptr<llvm::Module>> libraries;
  if (calls.empty())
    return libraries;

  StringRef path = getPath(module);
  auto refuse = [&](LLVM::CallOp call, const Twine &reason) {
    return emitError(call.getLoc())
           << "cannot load '" << *call.getCallee() << "' from libdevice at '"
           << path << "': " << reason
           << "; install NVIDIA's wheel nvidia-nvvm, or name another with "
              "--libdevice";
  };
  std::unique_ptr<llvm::Module> library;
  if (llvm::Error error = readLazily(path, ir.getContext()).moveInto(library))
    return refuse(calls.front(), llvm::toString(std::move(error)));
  for (LLVM::CallOp call : calls) {
    llvm::Function *callee = library->getFunction(*call.getCallee());
    if (!callee || callee->isDeclaration())
      return refuse(call, "it has no such function");
  }

  // The library fits any target, and asks the module that it joins whether to
  // flush.
  library->setTargetTriple(ir.getTargetTriple());
  library->setDataLayout(ir.getDataLayout());
  ir.addModuleFlag(llvm::Module::Override, "nvvm-reflect-ftz", 0u);
  libraries.push_back(std::move(library));
  return libraries;
}
