//===- TmaEnums.td - The enums of the tma dialect ----------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMAENUMS_TD
#define TILERING_DIALECT_TMA_IR_TMAENUMS_TD

include "mlir/IR/EnumAttr.td"

class Tma_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::tilering::tma";
}

def Tma_Scope : Tma_Enum<"Scope", "a set of threads", [
    I32EnumAttrCase<"Warp", 0, "warp">,
    I32EnumAttrCase<"Group", 1, "group">,
    I32EnumAttrCase<"Block", 2, "block">,
    I32EnumAttrCase<"Cluster", 3, "cluster">]>;

def Tma_Eviction : Tma_Enum<"Eviction", "when lines leave the L2 cache", [
    I32EnumAttrCase<"First", 0, "first">,
    I32EnumAttrCase<"Normal", 1, "normal">,
    I32EnumAttrCase<"Last", 2, "last">,
    I32EnumAttrCase<"Unchanged", 3, "unchanged">]>;

def Tma_Reduction : Tma_Enum<"Reduction", "how a copy combines elements", [
    I32EnumAttrCase<"Add", 0, "add">,
    I32EnumAttrCase<"Min", 1, "min">,
    I32EnumAttrCase<"Max", 2, "max">,
    I32EnumAttrCase<"UMin", 3, "umin">,
    I32EnumAttrCase<"UMax", 4, "umax">,
    I32EnumAttrCase<"Inc", 5, "inc">,
    I32EnumAttrCase<"Dec", 6, "dec">,
    I32EnumAttrCase<"And", 7, "and">,
    I32EnumAttrCase<"Or", 8, "or">,
    I32EnumAttrCase<"Xor", 9, "xor">]>;

def Tma_Memory : Tma_Enum<"Memory", "the memory that a fence covers", [
    I32EnumAttrCase<"Block", 0, "block">,
    I32EnumAttrCase<"Cluster", 1, "cluster">,
    I32EnumAttrCase<"Global", 2, "global">,
    I32EnumAttrCase<"All", 3, "all">]>;

#endif // TILERING_DIALECT_TMA_IR_TMAENUMS_TD
