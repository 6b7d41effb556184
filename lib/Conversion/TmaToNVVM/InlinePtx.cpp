//===- InlinePtx.cpp - Copies that NVVM cannot say ------------------------===//

#include "TmaToNVVM/InlinePtx.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

static LLVM::InlineAsmOp emitPtx(ImplicitLocOpBuilder &b, TypeRange results,
                                 const Twine &text, StringRef constraints,
                                 ValueRange operands) {
  return LLVM::InlineAsmOp::create(
      b, results, operands, text.str(), constraints,
      /*has_side_effects=*/results.empty(), /*is_align_stack=*/false,
      LLVM::TailCallKind::None, /*asm_dialect=*/nullptr,
      /*operand_attrs=*/nullptr);
}

Value tma::emitCachePolicy(ImplicitLocOpBuilder &b, Eviction eviction) {
  return emitPtx(b, b.getI64Type(),
                 "createpolicy.fractional.L2::evict_" +
                     stringifyEnum(eviction) + ".b64 $0, 1.0;",
                 "=l", /*operands=*/{})
      .getRes();
}

Value tma::emitOpaqueCopy(ImplicitLocOpBuilder &b, Value pointer) {
  return emitPtx(b, pointer.getType(), "mov.b64 $0, $1;", "=l,l", pointer)
      .getRes();
}

StringRef tma::getReductionName(Reduction kind) {
  StringRef name = stringifyEnum(kind);
  name.consume_front("u");
  return name;
}

/// Returns the end of an instruction's name, such as "min.u32".
static std::string getSuffix(Reduction kind, Type element) {
  using enum Reduction;
  std::string bits = std::to_string(element.getIntOrFloatBitWidth());
  std::string type = element.isBF16()                           ? "bf"
                     : element.isFloat()                        ? "f"
                     : llvm::is_contained({And, Or, Xor}, kind) ? "b"
                     : llvm::is_contained({Min, Max}, kind)     ? "s"
                                                                : "u";
  bool keepsSubnormals = kind == Add && element.isFloat(16);
  return getReductionName(kind).str() + (keepsSubnormals ? ".noftz." : ".") +
         type + bits;
}

void tma::emitReducingStore(ImplicitLocOpBuilder &b, Reduction kind,
                            Type element, Value global, Value source,
                            Value bytes, Value policy) {
  std::string name = "cp.reduce.async.bulk.global.shared::cta.bulk_group.";
  std::string rest = getSuffix(kind, element) + " [$0], [$1], $2";
  if (policy)
    emitPtx(b, {}, name + "L2::cache_hint." + rest + ", $3;",
            "l,l,r,l,~{memory}", {global, source, bytes, policy});
  else
    emitPtx(b, {}, name + rest + ";", "l,l,r,~{memory}",
            {global, source, bytes});
}

void tma::emitReducingSend(ImplicitLocOpBuilder &b, Reduction kind,
                           Type element, Value destination, Value source,
                           Value bytes, Value mbarrier) {
  emitPtx(b, {},
          "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::"
          "complete_tx::bytes." +
              getSuffix(kind, element) + " [$0], [$1], $2, [$3];",
          "l,l,r,l,~{memory}", {destination, source, bytes, mbarrier});
}
