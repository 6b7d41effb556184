//===- InlinePtx.cpp - All of the project's inline PTX --------------------===//

#include "TileToNVVM/InlinePtx.h"

#include "TileToNVVM/SharedMemory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tilering;

/// Emits `instruction` as though it read and wrote the f32 `registers`.
static SmallVector<Value> emitThrough(ImplicitLocOpBuilder &b,
                                      const Twine &instruction,
                                      ValueRange registers) {
  std::string outputs, inputs;
  for (size_t index : llvm::seq(registers.size())) {
    outputs += "=f,";
    inputs += std::to_string(index) + ",";
  }
  auto call = LLVM::InlineAsmOp::create(
      b, registers.size() == 1 ? b.getF32Type() : getStructOf(registers),
      registers, instruction.str(), outputs + inputs + "~{memory}",
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, /*asm_dialect=*/nullptr,
      /*operand_attrs=*/nullptr);
  return unpackStruct(b, call.getRes());
}

SmallVector<Value> tilering::emitWgmmaFence(ImplicitLocOpBuilder &b,
                                            ValueRange accumulators) {
  return emitThrough(b, "wgmma.fence.sync.aligned;", accumulators);
}

SmallVector<Value> tilering::emitWgmmaWait(ImplicitLocOpBuilder &b,
                                           ValueRange accumulators,
                                           int64_t pending) {
  return emitThrough(b, "wgmma.wait_group.sync.aligned " + Twine(pending) + ";",
                     accumulators);
}
