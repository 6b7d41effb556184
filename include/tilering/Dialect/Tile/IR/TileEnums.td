//===- TileEnums.td - The enums of the tile dialect --------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TILE_IR_TILEENUMS_TD
#define TILERING_DIALECT_TILE_IR_TILEENUMS_TD

include "mlir/IR/EnumAttr.td"

def Tile_CopyEngine : I32EnumAttr<"CopyEngine", "what moves a tile", [
    I32EnumAttrCase<"Threads", 0, "threads">,
    I32EnumAttrCase<"Tma", 1, "tma">]> {
  let cppNamespace = "::tilering::tile";
}

def Tile_MmaUnit : I32EnumAttr<"MmaUnit", "what issues a matrix instruction", [
    I32EnumAttrCase<"Warp", 0, "warp">,
    I32EnumAttrCase<"Warpgroup", 1, "warpgroup">]> {
  let cppNamespace = "::tilering::tile";
}

#endif // TILERING_DIALECT_TILE_IR_TILEENUMS_TD
