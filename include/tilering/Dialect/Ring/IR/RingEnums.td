//===- RingEnums.td - The enums of the ring dialect --------*- tablegen -*-===//

#ifndef TILERING_DIALECT_RING_IR_RINGENUMS_TD
#define TILERING_DIALECT_RING_IR_RINGENUMS_TD

include "mlir/IR/EnumAttr.td"

def Ring_Consumers : I32EnumAttr<"Consumers", "who reads a stage", [
    I32EnumAttrCase<"All", 0, "all">,
    I32EnumAttrCase<"Turns", 1, "turns">,
    I32EnumAttrCase<"Relay", 2, "relay">]> {
  let cppNamespace = "::tilering::ring";
}

def Ring_Scope : I32EnumAttr<"Scope", "the blocks that share a ring", [
    I32EnumAttrCase<"Block", 0, "block">,
    I32EnumAttrCase<"Cluster", 1, "cluster">]> {
  let cppNamespace = "::tilering::ring";
}

#endif // TILERING_DIALECT_RING_IR_RINGENUMS_TD
