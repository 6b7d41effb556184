//===- Import.cpp - Imports CUDA Tile IR ----------------------------------===//

#include "tilering/Target/TileIR.h"

#include "Reader.h"
#include "Tidy.h"
#include "Translator.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace tilering;

/// A few bytes can stand for many ops.
static constexpr size_t maxOps = 1 << 20;

OwningOpRef<ModuleOp> tilering::importTileIR(llvm::MemoryBufferRef bytecode,
                                             MLIRContext *context) {
  context->loadDialect<arith::ArithDialect, gpu::GPUDialect, math::MathDialect,
                       memref::MemRefDialect, scf::SCFDialect,
                       tensor::TensorDialect, tile::TileDialect>();
  auto file = StringAttr::get(context, bytecode.getBufferIdentifier());
  Location loc = FileLineColLoc::get(file, 0, 0);
  tileir::Program program;
  if (llvm::Error error = tileir::readProgram(bytecode.getBuffer(), program)) {
    emitError(loc, toString(std::move(error)));
    return nullptr;
  }

  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  size_t opBudget = maxOps;
  for (const tileir::Kernel &source : program.kernels) {
    OwningOpRef<tile::KernelOp> kernel =
        importer::Translator(source, file).translate(opBudget);
    if (!kernel)
      return nullptr;
    module->push_back(kernel.release());
  }
  if (failed(verify(*module)))
    return nullptr;
  llvm::for_each(module->getOps<tile::KernelOp>(), importer::tidy);
  return module;
}
