//===- toy-compile.cpp - A compiler that embeds TileRing ------------------===//

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "tilering/Pipelines/Pipelines.h"
#include "tilering/Target/Target.h"

#include "ToyDialect.h.inc"

#include "ToyDialect.cpp.inc"

#define GET_OP_CLASSES
#include "ToyOps.h.inc"

#define GET_OP_CLASSES
#include "ToyOps.cpp.inc"

using namespace mlir;

void toy::ToyDialect::initialize() { addOperations<GramOp>(); }

static void lowerToLinalg(toy::GramOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value x = op.getRows();
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(b, op.getLoc(), x);
  auto createEmpty = [&](OpFoldResult rows, Type element) -> Value {
    return tensor::EmptyOp::create(b, ArrayRef{rows, sizes[0]}, element);
  };
  Value transposed = linalg::TransposeOp::create(
                         b, x, createEmpty(sizes[1], b.getI8Type()), {1, 0})
                         ->getResult(0);
  Value zero = arith::ConstantIntOp::create(b, 0, /*width=*/32);
  Value sums =
      linalg::FillOp::create(b, zero, createEmpty(sizes[0], b.getI32Type()))
          .getResult(0);
  sums =
      linalg::MatmulOp::create(b, ValueRange{x, transposed}, sums).getResult(0);
  IRRewriter(b).replaceOpWithNewOp<tensor::CastOp>(op, op.getType(), sums);
}

static LogicalResult save(FailureOr<std::string> contents, StringRef path) {
  if (failed(contents))
    return failure();
  llvm::ExitOnError()(llvm::writeToOutput(path, [&](raw_ostream &os) {
    os << *contents;
    return llvm::Error::success();
  }));
  return success();
}

static LogicalResult compile(StringRef input, StringRef object,
                             StringRef header) {
  DialectRegistry registry;
  registry.insert<toy::ToyDialect>();
  tilering::registerDialects(registry);
  tilering::registerTranslations(registry);
  MLIRContext context(registry);
  context.loadDialect<linalg::LinalgDialect>();
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(input, &context);
  if (!module)
    return failure();
  module->walk(lowerToLinalg);

  tilering::TileToNVVMOptions options;
  options.target = "sm_90a";
  options.lowerHost = true;
  PassManager pm(&context);
  tilering::buildTileToNVVMPipeline(pm, options);
  if (failed(pm.run(*module)))
    return failure();

  auto kernels = module->getOps<gpu::GPUModuleOp>();
  ModuleOp host = tilering::findHostModule(*module);
  if (kernels.empty() || !host)
    return module->emitError("there is nothing to compile");
  FailureOr<tilering::Bundle> bundle =
      tilering::translateToBundle(*kernels.begin(), "ptxas");
  if (failed(bundle))
    return failure();
  tilering::embedBundle(host, *bundle);
  return failure(failed(save(tilering::translateToObject(host), object)) ||
                 failed(save(tilering::translateToHeader(host), header)));
}

int main(int argc, char **argv) {
  if (argc == 4)
    return failed(compile(argv[1], argv[2], argv[3])) ? 1 : 0;
  llvm::errs() << "usage: toy-compile INPUT OBJECT HEADER\n";
  return 1;
}
