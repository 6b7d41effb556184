//===- TileTypes.cpp - The tile dialect and its types ---------------------===//

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Interfaces/BytecodeVersion.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tile;

static ParseResult parseShape(AsmParser &parser,
                              SmallVectorImpl<int64_t> &shape) {
  return parser.parseDimensionList(shape, /*allowDynamic=*/false,
                                   /*withTrailingX=*/false);
}

static void printShape(AsmPrinter &printer, ArrayRef<int64_t> shape) {
  printer.printDimensionList(shape);
}

#include "tilering/Dialect/Tile/IR/TileDialect.cpp.inc"
#include "tilering/Dialect/Tile/IR/TileEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tilering/Dialect/Tile/IR/TileAttributes.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "tilering/Dialect/Tile/IR/TileTypes.cpp.inc"

namespace {
struct TileAsmInterface : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (!isa<LayoutAttr>(attr))
      return AliasResult::NoAlias;
    os << "layout";
    return AliasResult::OverridableAlias;
  }
};
} // namespace

void TileDialect::initialize() {
  addAttributes<LayoutAttr>();
  addTypes<PartitionType, TokenType>();
  addOperations<
#define GET_OP_LIST
#include "tilering/Dialect/Tile/IR/TileOps.cpp.inc"
      >();
  addInterfaces<TileAsmInterface>();
  addInterface<VersionedBytecode>(/*current=*/1);
}

Operation *TileDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

//===----------------------------------------------------------------------===//
// LayoutAttr
//===----------------------------------------------------------------------===//

static constexpr std::array threadAxes = {Axis::Register, Axis::Lane,
                                          Axis::Warp};
static constexpr PerAxis<StringRef> axisNames = {
    {"registers", "lanes", "warps"}};

static ParseResult parseList(AsmParser &parser,
                             function_ref<ParseResult()> parseElement) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                        parseElement);
}

static ParseResult parseCoordinates(AsmParser &parser, Coordinates &values) {
  return parseList(parser,
                   [&] { return parser.parseInteger(values.emplace_back()); });
}

/// Parses `3 registers along 0`.
static ParseResult parseDigit(AsmParser &parser, Digit &digit) {
  if (parser.parseInteger(digit.radix))
    return failure();
  digit.axis = Axis::Register;
  if (failed(parser.parseOptionalKeyword(axisNames[Axis::Register]))) {
    digit.axis = Axis::Warp;
    if (parser.parseKeyword(axisNames[Axis::Warp], " or 'registers'"))
      return failure();
  }
  if (succeeded(parser.parseOptionalKeyword("along")))
    return parser.parseInteger(digit.dim.emplace());
  return success();
}

Attribute LayoutAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  Coordinates atom;
  if (parser.parseLess() || parser.parseKeyword("atom") ||
      parseCoordinates(parser, atom))
    return {};

  Bases bases;
  for (Axis axis : threadAxes) {
    auto parseBasis = [&] {
      return parseCoordinates(parser, bases[axis].emplace_back());
    };
    if (succeeded(parser.parseOptionalKeyword(axisNames[axis])) &&
        parseList(parser, parseBasis))
      return {};
  }

  SmallVector<Digit> digits;
  auto parseNext = [&] { return parseDigit(parser, digits.emplace_back()); };
  if ((succeeded(parser.parseOptionalKeyword("digits")) &&
       parseList(parser, parseNext)) ||
      parser.parseGreater())
    return {};

  if (llvm::Error error = Layout::verify(atom, bases, digits)) {
    parser.emitError(loc, llvm::toString(std::move(error)));
    return {};
  }
  return get(parser.getContext(), Layout(atom, bases, digits));
}

void LayoutAttr::print(AsmPrinter &printer) const {
  const Layout &layout = getValue();
  raw_ostream &os = printer.getStream();
  os << "<atom " << llvm::interleaved_array(layout.getAtom());
  for (Axis axis : threadAxes) {
    if (layout.getBases(axis).empty())
      continue;
    os << ' ' << axisNames[axis] << " [";
    llvm::interleaveComma(layout.getBases(axis), os,
                          [&](const Coordinates &basis) {
                            os << llvm::interleaved_array(basis);
                          });
    os << ']';
  }
  if (!layout.getDigits().empty()) {
    os << " digits [";
    llvm::interleaveComma(layout.getDigits(), os, [&](const Digit &digit) {
      os << digit.radix << ' ' << axisNames[digit.axis];
      if (digit.dim)
        os << " along " << *digit.dim;
    });
    os << ']';
  }
  os << '>';
}

LogicalResult
LayoutAttr::verifyEncoding(ArrayRef<int64_t> shape, Type,
                           function_ref<InFlightDiagnostic()> emitError) const {
  const Layout &layout = getValue();
  if (layout.getSize(Axis::Lane) != threadsPerWarp)
    return emitError() << "layout must have " << threadsPerWarp
                       << " lanes, but has " << layout.getSize(Axis::Lane);
  if (ArrayRef(layout.getShape()) != shape || !layout.coversShape())
    return emitError() << "layout must hold exactly the tensor's elements";
  return success();
}

const Layout *tile::getLayout(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return nullptr;
  auto attr = dyn_cast_or_null<LayoutAttr>(tensor.getEncoding());
  return attr ? &attr.getValue() : nullptr;
}

//===----------------------------------------------------------------------===//
// PartitionType
//===----------------------------------------------------------------------===//

LogicalResult
PartitionType::verify(function_ref<InFlightDiagnostic()> emitError,
                      ArrayRef<int64_t> tileShape, MemRefType array) {
  if (std::ssize(tileShape) != array.getRank())
    return emitError() << "tiles must have the array's rank, "
                       << array.getRank() << ", but have rank "
                       << tileShape.size();
  if (!array.isStrided())
    return emitError() << "the array must have a strided layout";
  // Any tile may have to pass through shared memory.
  return tma::ViewType::verify(emitError, tileShape, array.getElementType(),
                               /*order=*/{}, /*swizzle=*/0);
}

RankedTensorType PartitionType::getTileType() const {
  return RankedTensorType::get(getTileShape(), getArray().getElementType());
}

RankedTensorType tile::getBareTileType(Type type) {
  return TypeSwitch<Type, RankedTensorType>(type)
      .Case([](PartitionType partition) { return partition.getTileType(); })
      .Case<RankedTensorType, tma::ViewType>([](auto tile) {
        return RankedTensorType::get(tile.getShape(), tile.getElementType());
      })
      .Default(RankedTensorType());
}

Type tile::withElementType(Type type, Type element) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.clone(element) : element;
}

Type tile::withDynamicOffset(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  if (!array || !array.isStrided())
    return type;
  auto [strides, offset] = array.getStridesAndOffset();
  if (offset == 0)
    return type;
  return MemRefType(MemRefType::Builder(array).setLayout(StridedLayoutAttr::get(
      type.getContext(), ShapedType::kDynamic, strides)));
}
