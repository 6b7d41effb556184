//===- Opt.cpp - Runs passes on kernels -----------------------------------===//

#include "Tools.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "tilering/Compiler/Parse.h"
#include "tilering/Compiler/Source.h"
#include "tilering/Pipelines/Pipelines.h"
#include "tilering/Target/Target.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace tilering;

/// MLIR's driver reads only MLIR. Returns null after an error.
static std::unique_ptr<llvm::MemoryBuffer>
convertTileIR(std::unique_ptr<llvm::MemoryBuffer> source) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  std::string name = source->getBufferIdentifier().str(), bytecode;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseModule(sources, &context);
  llvm::raw_string_ostream stream(bytecode);
  if (!module || failed(writeBytecodeToFile(*module, stream)))
    return nullptr;
  return llvm::MemoryBuffer::getMemBufferCopy(bytecode, name);
}

int tools::runOpt(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  DialectRegistry registry;
  registerDialects(registry);
  registerTranslations(registry);
  registerPasses();
  registerTransformsPasses();
  registerGpuModuleToBinaryPass();
  auto [inputPath, outputPath] = registerAndParseCLIOptions(
      argc, argv, "TileRing's optimizer\n", registry);
  llvm::ExitOnError check("tile-opt: error: ");

  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(
        MlirOptMain(argc, argv, inputPath, outputPath, registry));

  std::unique_ptr<llvm::MemoryBuffer> source =
      admitSource(*check(readSource(inputPath)));
  std::string output;
  llvm::raw_string_ostream stream(output);
  LogicalResult result = failure();
  runOnDeepStack([&] {
    if (source && isTileIR(source->getBuffer()))
      source = convertTileIR(std::move(source));
    if (source)
      result = MlirOptMain(stream, std::move(source), registry, config);
  });
  if (succeeded(result))
    check(llvm::writeToOutput(outputPath, [&](raw_ostream &os) {
      os << output;
      return llvm::Error::success();
    }));
  return asMainReturnCode(result);
}
