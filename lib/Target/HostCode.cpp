//===- HostCode.cpp - From host code to an object and its header ----------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Target/Target.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace tilering;

ModuleOp tilering::findHostModule(ModuleOp module) {
  for (auto nested : module.getOps<ModuleOp>())
    if (nested->hasAttr(hostAttrName))
      return nested;
  return nullptr;
}

void tilering::embedBundle(ModuleOp host, const Bundle &bundle) {
  std::string text = (bundle.kernels.empty() ? "" : printBundle(bundle)) + '\0';
  Builder builder(host.getContext());
  auto global = host.lookupSymbol<LLVM::GlobalOp>(bundleSymbolName);
  global.setGlobalType(
      LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()));
  global.setValueAttr(builder.getStringAttr(text));
  global.setLinkage(LLVM::Linkage::Private);
}

FailureOr<std::string> tilering::translateToObject(ModuleOp host) {
  [[maybe_unused]] static const bool hasFailed =
      llvm::InitializeNativeTarget() ||
      llvm::InitializeNativeTargetAsmPrinter();
  llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string fault;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, fault);
  if (!target)
    return emitError(host.getLoc(), fault);
  // The code only fills in arguments, so the oldest processor serves.
  std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
      triple, "generic", /*Features=*/"", {}, llvm::Reloc::PIC_,
      /*CM=*/std::nullopt, llvm::CodeGenOptLevel::Less));

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> ir = translateModuleToLLVMIR(host, context);
  if (!ir)
    return failure();
  ir->setTargetTriple(triple);
  ir->setDataLayout(machine->createDataLayout());

  SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, /*DwoOut=*/nullptr,
                                   llvm::CodeGenFileType::ObjectFile))
    return emitError(host.getLoc(), "LLVM cannot write objects for ")
           << triple.str();
  passes.run(*ir);
  return std::string(object);
}

/// Keeps only the characters of a name that cannot end a comment.
static void printArgument(raw_ostream &os, const Argument &argument) {
  auto print = [&](const std::vector<std::optional<int64_t>> &extents) {
    os << llvm::interleaved_array(llvm::map_range(extents, [](auto extent) {
      return extent ? llvm::itostr(*extent) : "?";
    }));
  };
  for (char c : argument.name)
    os << (llvm::isAlnum(c) ? c : '_');
  os << ": " << stringifyElementType(argument.type);
  if (argument.isArray) {
    os << " array, sizes ";
    print(argument.sizes);
    os << ", strides ";
    print(argument.strides);
  }
  os << (argument.isWritten ? ", written" : "");
}

FailureOr<std::string> tilering::translateToHeader(ModuleOp host) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "// Written by TileRing. Pass these to tileRingFunctionLoad.\n\n"
        "#include \"tilering-c/Function.h\"\n\n"
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
  for (auto global : host.getOps<LLVM::GlobalOp>()) {
    auto json = global->getAttrOfType<StringAttr>(signatureAttrName);
    if (!json)
      continue;
    llvm::Expected<Signature> signature = parseSignature(json);
    if (!signature)
      return emitError(global.getLoc(), llvm::toString(signature.takeError()));
    for (auto [position, argument] : llvm::enumerate(signature->arguments)) {
      printArgument(os << "// Argument " << position << ", ", argument);
      os << (llvm::is_contained(signature->packed, position) ? ", packed\n"
                                                             : "\n");
    }
    for (auto [position, result] : llvm::enumerate(signature->results)) {
      printArgument(os << "// Result " << position, result);
      os << '\n';
    }
    os << "extern const TileRingFunctionCode " << global.getSymName()
       << ";\n\n";
  }
  os << "#ifdef __cplusplus\n}\n#endif\n";
  return text;
}
