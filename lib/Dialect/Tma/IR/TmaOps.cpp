//===- TmaOps.cpp - The generated code of the tma ops ---------------------===//

#include "tilering/Dialect/Tma/IR/Tma.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

/// Parses the type of an mbarrier, which is written only if it is a peer's.
static ParseResult parseMBarrier(OpAsmParser &parser, Type &type) {
  type = MBarrierType::get(parser.getContext());
  return parser.parseOptionalColon() ? success() : parser.parseType(type);
}

static void printMBarrier(OpAsmPrinter &printer, Operation *, Type type) {
  if (!isa<MBarrierType>(type))
    printer << " : " << type;
}

/// Parses the `-> cluster` of a load, which gives two operands their types.
static ParseResult
parseLoadForm(OpAsmParser &parser, Type map,
              const OpAsmParser::UnresolvedOperand &destination,
              const OpAsmParser::UnresolvedOperand &mbarrier,
              Type &destinationType, Type &mbarrierType) {
  if (!isa<MapType>(map))
    return parser.emitError(parser.getNameLoc(), "needs a '!tma.map'");
  destinationType = cast<MapType>(map).getView();
  mbarrierType = MBarrierType::get(parser.getContext());
  if (succeeded(parser.parseOptionalArrow())) {
    destinationType = ClusterType::get(destinationType);
    mbarrierType = ClusterType::get(mbarrierType);
    return parser.parseKeyword("cluster");
  }

  // The parser's own message says only that two types differ.
  SmallVector<Value, 2> operands;
  if (parser.resolveOperand(destination, destinationType, operands) ||
      parser.resolveOperand(mbarrier, mbarrierType, operands))
    return parser.emitError(parser.getNameLoc())
           << "is CTA-local, and needs this block's own view of the map's tile "
              "and mbarrier; a peer's need the cluster form, '-> cluster'";
  return success();
}

static void printLoadForm(OpAsmPrinter &printer, Operation *, Type, Value,
                          Value, Type destinationType, Type) {
  if (isa<ClusterType>(destinationType))
    printer << " -> cluster";
}

#include "tilering/Dialect/Tma/IR/TmaInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "tilering/Dialect/Tma/IR/TmaOps.cpp.inc"
