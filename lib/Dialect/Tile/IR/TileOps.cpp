//===- TileOps.cpp - The syntax of tile ops -------------------------------===//

#include "mlir/IR/Builders.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

/// Parses the type of the tile in `container`, which is left out when it is a
/// tensor without a layout.
static ParseResult parseTileOf(OpAsmParser &parser, Type &tile,
                               Type container) {
  if (succeeded(parser.parseOptionalComma()))
    return parser.parseType(tile);
  tile = getBareTileType(container);
  if (!tile)
    return parser.emitError(parser.getNameLoc(), "expected a type with tiles");
  return success();
}

static void printTileOf(OpAsmPrinter &printer, Operation *, Type tile,
                        Type container) {
  if (tile != getBareTileType(container))
    printer << ", " << tile;
}

ParseResult
tile::parseIndices(OpAsmParser &parser,
                   SmallVectorImpl<OpAsmParser::UnresolvedOperand> &indices,
                   SmallVectorImpl<Type> &types) {
  auto parseIndex = [&]() -> ParseResult {
    Type &type = types.emplace_back(parser.getBuilder().getIndexType());
    return failure(
        parser.parseOperand(indices.emplace_back()) ||
        (succeeded(parser.parseOptionalColon()) && parser.parseType(type)));
  };
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                        parseIndex);
}

void tile::printIndices(OpAsmPrinter &printer, Operation *, ValueRange indices,
                        TypeRange) {
  printer << '[';
  llvm::interleaveComma(indices, printer, [&](Value index) {
    printer << index;
    if (!index.getType().isIndex())
      printer << " : " << index.getType();
  });
  printer << ']';
}

ParseResult
tile::parseElementOf(OpAsmParser &, Type &element,
                     std::optional<OpAsmParser::UnresolvedOperand> operand,
                     Type container) {
  if (auto partition = dyn_cast<PartitionType>(container))
    container = partition.getArray();
  if (operand)
    element = getElementTypeOrSelf(container);
  return success();
}

static ParseResult parseSameTypes(OpAsmParser &, SmallVectorImpl<Type> &types,
                                  ArrayRef<Type> others) {
  llvm::append_range(types, others);
  return success();
}

static void printSameTypes(OpAsmPrinter &, Operation *, TypeRange, TypeRange) {}

/// Parses `with (%a: f32, %b: f32) { ... }`.
static ParseResult parseCombiner(OpAsmParser &parser, Region &combiner) {
  SmallVector<OpAsmParser::Argument> arguments;
  return failure(parser.parseKeyword("with") ||
                 parser.parseArgumentList(arguments,
                                          AsmParser::Delimiter::Paren,
                                          /*allowType=*/true) ||
                 parser.parseRegion(combiner, arguments));
}

static void printCombiner(OpAsmPrinter &printer, Operation *,
                          Region &combiner) {
  printer << "with (";
  llvm::interleaveComma(
      combiner.getArguments(), printer,
      [&](BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ") ";
  printer.printRegion(combiner, /*printEntryBlockArgs=*/false);
}

/// Parses `{ op }`, and adds the terminator that yields the op's results.
static ParseResult parseAccess(OpAsmParser &parser, Region &region,
                               SmallVectorImpl<Type> &types) {
  SMLoc start = parser.getCurrentLocation();
  if (parser.parseRegion(region))
    return failure();
  if (!region.hasOneBlock() || !llvm::hasSingleElement(region.front()))
    return parser.emitError(start, "expected one access");
  Operation &access = region.front().front();
  llvm::append_range(types, access.getResultTypes());
  OpBuilder builder(parser.getContext());
  builder.setInsertionPointAfter(&access);
  YieldOp::create(builder, access.getLoc(), access.getResults());
  return success();
}

static void printAccess(OpAsmPrinter &printer, OrderedOp op, Region &,
                        TypeRange) {
  printer << "{ ";
  printer.printCustomOrGenericOp(op.getAccess());
  printer << " }";
}

/// Parses the type of a condition, which is left out if it is `i1`.
static ParseResult parseConditionType(OpAsmParser &parser, Type &type) {
  type = parser.getBuilder().getI1Type();
  return failure(succeeded(parser.parseOptionalColon()) &&
                 parser.parseType(type));
}

static void printConditionType(OpAsmPrinter &printer, Operation *, Type type) {
  if (!type.isInteger())
    printer << " : " << type;
}

#include "tilering/Dialect/Tile/IR/TileInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "tilering/Dialect/Tile/IR/TileOps.cpp.inc"
