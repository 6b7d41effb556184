//===- TmaOps.td - The ops of the tma dialect --------------*- tablegen -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TMAOPS_TD
#define TILERING_DIALECT_TMA_IR_TMAOPS_TD

include "tilering/Dialect/Tma/IR/TmaCopyOps.td"
include "tilering/Dialect/Tma/IR/TmaPointerOps.td"
include "tilering/Dialect/Tma/IR/TmaSyncOps.td"

#endif // TILERING_DIALECT_TMA_IR_TMAOPS_TD
