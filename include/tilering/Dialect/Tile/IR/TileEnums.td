//===- TileEnums.td - Enums of the tile dialect ------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEENUMS_TD
#define TILERING_DIALECT_TILE_IR_TILEENUMS_TD

include "mlir/IR/EnumAttr.td"

def Tile_CopyEngine : I32EnumAttr<"CopyEngine", "what moves a tile", [
    I32EnumAttrCase<"Threads", 0, "threads">,
    I32EnumAttrCase<"Tma", 1, "tma">,
    I32EnumAttrCase<"CpAsync", 2, "cp_async">]> {
  let cppNamespace = "::tilering::tile";
}

def Tile_MmaUnit : I32EnumAttr<"MmaUnit", "what computes a product", [
    I32EnumAttrCase<"Warp", 0, "warp">,
    I32EnumAttrCase<"Warpgroup", 1, "warpgroup">,
    I32EnumAttrCase<"Thread", 2, "thread">]> {
  let cppNamespace = "::tilering::tile";
}

def Tile_AtomicKind : I32EnumAttr<"AtomicKind", "an atomic update", [
    I32EnumAttrCase<"Add", 0, "add">,
    I32EnumAttrCase<"Min", 1, "min">,
    I32EnumAttrCase<"Max", 2, "max">,
    I32EnumAttrCase<"UMin", 3, "umin">,
    I32EnumAttrCase<"UMax", 4, "umax">,
    I32EnumAttrCase<"And", 5, "and">,
    I32EnumAttrCase<"Or", 6, "or">,
    I32EnumAttrCase<"Xor", 7, "xor">,
    I32EnumAttrCase<"Exchange", 8, "exchange">]> {
  let cppNamespace = "::tilering::tile";
}

def Tile_MemoryOrder : I32EnumAttr<"MemoryOrder", "what an atomic orders", [
    I32EnumAttrCase<"Relaxed", 0, "relaxed">,
    I32EnumAttrCase<"Acquire", 1, "acquire">,
    I32EnumAttrCase<"Release", 2, "release">,
    I32EnumAttrCase<"AcquireRelease", 3, "acq_rel">]> {
  let cppNamespace = "::tilering::tile";
}

#endif // TILERING_DIALECT_TILE_IR_TILEENUMS_TD
