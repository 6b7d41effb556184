//===- TmaTypes.cpp - The tma dialect and its types -----------------------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "tilering/Dialect/Tma/IR/Tma.h"
#include "tilering/Interfaces/BytecodeVersion.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

ParseResult tma::parseTile(AsmParser &parser, ViewType &view) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape, order;
  Type elementType;
  int64_t swizzle = 0;
  if (parser.parseDimensionList(shape, /*allowDynamic=*/false) ||
      parser.parseType(elementType))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("order"))) {
    auto parseDim = [&] { return parser.parseInteger(order.emplace_back()); };
    if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseDim))
      return failure();
    if (succeeded(parser.parseOptionalKeyword("swizzle")) &&
        parser.parseInteger(swizzle))
      return failure();
  }
  view = parser.getChecked<ViewType>(loc, parser.getContext(), shape,
                                     elementType, order, swizzle);
  return success(view != nullptr);
}

void tma::printTile(AsmPrinter &printer, ViewType view) {
  printer.printDimensionList(view.getShape());
  printer << 'x' << view.getElementType();
  if (view.hasLayout())
    printer << " order [" << view.getOrder() << ']';
  if (view.getSwizzle())
    printer << " swizzle " << view.getSwizzle();
}

ParseResult tma::parseStages(AsmParser &parser, int64_t &count,
                             SmallVectorImpl<Type> &fields) {
  auto parseField = [&]() -> ParseResult {
    if (succeeded(parser.parseOptionalKeyword(MBarrierType::getMnemonic()))) {
      fields.push_back(MBarrierType::get(parser.getContext()));
      return success();
    }
    ViewType view;
    if (parseTile(parser, view))
      return failure();
    fields.push_back(view);
    return success();
  };
  return failure(
      parser.parseInteger(count) || parser.parseKeyword("x") ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseField));
}

void tma::printStages(AsmPrinter &printer, int64_t count,
                      ArrayRef<Type> fields) {
  printer << count << " x [";
  llvm::interleaveComma(fields, printer, [&](Type field) {
    if (auto view = dyn_cast<ViewType>(field))
      printTile(printer, view);
    else
      printer << MBarrierType::getMnemonic();
  });
  printer << ']';
}

#include "tilering/Dialect/Tma/IR/TmaDialect.cpp.inc"
#include "tilering/Dialect/Tma/IR/TmaEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "tilering/Dialect/Tma/IR/TmaTypes.cpp.inc"

void TmaDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "tilering/Dialect/Tma/IR/TmaTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "tilering/Dialect/Tma/IR/TmaOps.cpp.inc"
      >();
  addInterface<VersionedBytecode>(/*current=*/1);
}

//===----------------------------------------------------------------------===//
// ViewType
//===----------------------------------------------------------------------===//

bool tma::isStorable(Type elementType) {
  if (elementType.isSignlessInteger())
    return llvm::is_contained({8u, 16u, 32u, 64u},
                              elementType.getIntOrFloatBitWidth());
  return isa<Float8E4M3FNType, Float8E5M2Type, Float16Type, BFloat16Type,
             Float32Type, Float64Type>(elementType);
}

LogicalResult tma::verifyTileShape(function_ref<InFlightDiagnostic()> emitError,
                                   ArrayRef<int64_t> shape) {
  if (shape.empty() || shape.size() > maxTileRank)
    return emitError() << "a tile must have rank 1 to " << maxTileRank
                       << ", but has rank " << shape.size();
  uint64_t elements = 1;
  for (int64_t extent : shape) {
    if (extent < 1)
      return emitError() << "a tile must have static, positive extents";
    elements = llvm::SaturatingMultiply<uint64_t>(elements, extent);
  }
  if (elements > maxTileElements)
    return emitError() << "a tile may have at most " << maxTileElements
                       << " elements, but has " << elements;
  return success();
}

Type ViewType::parse(AsmParser &parser) {
  ViewType view;
  if (parser.parseLess() || parseTile(parser, view) || parser.parseGreater())
    return {};
  return view;
}

void ViewType::print(AsmPrinter &printer) const {
  printer << '<';
  printTile(printer, *this);
  printer << '>';
}

LogicalResult ViewType::verify(function_ref<InFlightDiagnostic()> emitError,
                               ArrayRef<int64_t> shape, Type elementType,
                               ArrayRef<int64_t> order, int64_t swizzle) {
  if (failed(verifyTileShape(emitError, shape)))
    return failure();
  if (!isStorable(elementType))
    return emitError() << "elements in memory must be i8, i16, i32, i64, "
                          "f8E4M3FN, f8E5M2, f16, bf16, f32 or f64, but are "
                       << elementType;
  if (order.empty() && swizzle == 0)
    return success();
  if (order.size() != shape.size() || !isPermutationVector(order))
    return emitError() << "order must list each dimension once";
  if (!llvm::is_contained({0, 32, 64, 128}, swizzle))
    return emitError() << "swizzle must be 32, 64 or 128, but is " << swizzle;
  int64_t elementBytes = elementType.getIntOrFloatBitWidth() / 8;
  if (!SharedTile{shape, order, elementBytes, swizzle}.fitsSwizzle())
    return emitError() << "a swizzled tile needs a multiple of " << swizzleRows
                       << " rows, each a multiple of " << swizzle << " bytes";
  return success();
}

int64_t ViewType::getElementBytes() const {
  return getElementType().getIntOrFloatBitWidth() / 8;
}

int64_t ViewType::getNumBytes() const {
  return llvm::product_of(getShape()) * getElementBytes();
}

ViewType ViewType::withOrder(ArrayRef<int64_t> order) const {
  SharedTile dense{getShape(), order, getElementBytes()};
  return get(getContext(), getShape(), getElementType(), order,
             dense.getWidestSwizzle());
}

ViewType ViewType::permute(ArrayRef<int64_t> permutation) const {
  SmallVector<int64_t> newDims = invertPermutationVector(permutation);
  auto order =
      llvm::map_to_vector(getOrder(), [&](int64_t d) { return newDims[d]; });
  return get(getContext(), applyPermutation(getShape(), permutation),
             getElementType(), order, getSwizzle());
}

ViewType tma::withLayoutOf(ViewType part, ViewType whole) {
  if (!SharedTile{part.getShape(), whole.getOrder(), part.getElementBytes(),
                  whole.getSwizzle()}
           .fitsSwizzle())
    return nullptr;
  return ViewType::get(part.getContext(), part.getShape(),
                       part.getElementType(), whole.getOrder(),
                       whole.getSwizzle());
}

bool tma::hasLayouts(Type type) {
  return !type.walk([](ViewType view) -> WalkResult {
                return success(view.hasLayout());
              })
              .wasInterrupted();
}

SharedTile ViewType::getSharedTile() const {
  assert(hasLayout() && "layouts are not assigned yet");
  return {getShape(), getOrder(), getElementBytes(), getSwizzle()};
}

//===----------------------------------------------------------------------===//
// StagesType
//===----------------------------------------------------------------------===//

static constexpr int64_t mbarrierBytes = 8;

int64_t tma::getNumBytes(Type buffer) {
  if (auto stages = dyn_cast<StagesType>(buffer))
    return stages.getCount() * stages.getStride();
  if (auto pointer = dyn_cast<PointerType>(buffer))
    return getExtent(pointer.getElementType()).bytes;
  auto view = dyn_cast<ViewType>(buffer);
  return view ? view.getNumBytes() : mbarrierBytes;
}

int64_t tma::getAlignment(Type buffer) {
  if (auto stages = dyn_cast<StagesType>(buffer))
    return *llvm::max_element(
        llvm::map_to_vector(stages.getFields(), getAlignment));
  if (auto pointer = dyn_cast<PointerType>(buffer))
    return getExtent(pointer.getElementType()).alignment;
  auto view = dyn_cast<ViewType>(buffer);
  return view ? view.getSharedTile().getAlignment() : mbarrierBytes;
}

LogicalResult
tma::verifyStageCount(function_ref<InFlightDiagnostic()> emitError,
                      int64_t count) {
  if (count < 1 || count > maxStages)
    return emitError() << "the number of stages must be from 1 to " << maxStages
                       << ", but is " << count;
  return success();
}

LogicalResult StagesType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 int64_t count, ArrayRef<Type> fields) {
  if (fields.empty() ||
      !llvm::all_of(fields, llvm::IsaPred<ViewType, MBarrierType>))
    return emitError() << "a stage must hold one or more tiles or mbarriers";
  return verifyStageCount(emitError, count);
}

int64_t StagesType::getFieldOffset(unsigned field) const {
  int64_t end = 0;
  for (Type earlier : getFields().take_front(field))
    end = llvm::alignTo(end, getAlignment(earlier)) + getNumBytes(earlier);
  return llvm::alignTo(end, getAlignment(getFields()[field]));
}

int64_t StagesType::getStride() const {
  int64_t end =
      getFieldOffset(getFields().size() - 1) + getNumBytes(getFields().back());
  return llvm::alignTo(end, getAlignment(*this));
}

//===----------------------------------------------------------------------===//
// Pointers
//===----------------------------------------------------------------------===//

LogicalResult PointerType::verify(function_ref<InFlightDiagnostic()> emitError,
                                  Type elementType) {
  return verifyElement(emitError, elementType);
}

LogicalResult LocalType::verify(function_ref<InFlightDiagnostic()> emitError,
                                Type elementType) {
  return verifyElement(emitError, elementType);
}

LogicalResult ClusterType::verify(function_ref<InFlightDiagnostic()> emitError,
                                  Type pointer) {
  if (!isa<PointerType, ViewType, MBarrierType>(pointer))
    return emitError() << "a pointer into the cluster must be of a '!tma.ptr', "
                          "a view or an mbarrier, but is of "
                       << pointer;
  // Reading or sending one would make a peer's pointer pass for the block's.
  Type own;
  if (auto elements = dyn_cast<PointerType>(pointer))
    elements.getElementType().walk<WalkOrder::PreOrder>([&](Type part) {
      if (isa<ClusterType>(part))
        return WalkResult::skip();
      if (part.hasTrait<InSharedMemory>() || isa<LocalType>(part))
        own = part;
      return own ? WalkResult::interrupt() : WalkResult::advance();
    });
  if (own)
    return emitError() << "memory in the cluster cannot hold a " << own
                       << ", which only one block can use; store a "
                          "'!tma.cluster' pointer";
  return success();
}

Type tma::dropCluster(Type type) {
  auto cluster = dyn_cast<ClusterType>(type);
  return cluster ? cluster.getPointer() : type;
}

Type tma::getPointeeType(Type pointer) {
  if (auto local = dyn_cast<LocalType>(pointer))
    return local.getElementType();
  return cast<PointerType>(dropCluster(pointer)).getElementType();
}
