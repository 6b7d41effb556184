//===- TmaEnums.td - The enums of the tma dialect ----------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMAENUMS_TD
#define TILERING_DIALECT_TMA_IR_TMAENUMS_TD

include "mlir/IR/EnumAttr.td"

def Tma_Scope : I32EnumAttr<"Scope", "a set of threads", [
    I32EnumAttrCase<"Warp", 0, "warp">,
    I32EnumAttrCase<"Group", 1, "group">,
    I32EnumAttrCase<"Block", 2, "block">]> {
  let cppNamespace = "::tilering::tma";
}

#endif // TILERING_DIALECT_TMA_IR_TMAENUMS_TD
