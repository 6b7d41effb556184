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

def Tile_RoundedKind : I32EnumAttr<"RoundedKind", "an operation on floats", [
    I32EnumAttrCase<"Add", 0, "add">,
    I32EnumAttrCase<"Sub", 1, "sub">,
    I32EnumAttrCase<"Mul", 2, "mul">,
    I32EnumAttrCase<"Div", 3, "div">,
    I32EnumAttrCase<"Fma", 4, "fma">,
    I32EnumAttrCase<"Sqrt", 5, "sqrt">,
    I32EnumAttrCase<"Maximum", 6, "maximum">,
    I32EnumAttrCase<"Minimum", 7, "minimum">,
    I32EnumAttrCase<"MaxNum", 8, "maxnum">,
    I32EnumAttrCase<"MinNum", 9, "minnum">]> {
  let cppNamespace = "::tilering::tile";
}

def Tile_Rounding : I32EnumAttr<"Rounding", "how a result is rounded", [
    I32EnumAttrCase<"Nearest", 0, "nearest">,
    I32EnumAttrCase<"Zero", 1, "zero">,
    I32EnumAttrCase<"Down", 2, "down">,
    I32EnumAttrCase<"Up", 3, "up">,
    I32EnumAttrCase<"Approx", 4, "approx">,
    I32EnumAttrCase<"Full", 5, "full">]> {
  let cppNamespace = "::tilering::tile";
}

#endif // TILERING_DIALECT_TILE_IR_TILEENUMS_TD
