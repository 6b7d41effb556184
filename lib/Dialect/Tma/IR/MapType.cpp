//===- MapType.cpp - Tensor maps and their rules --------------------------===//
//
// The rules are those of cuTensorMapEncodeTiled and cuTensorMapEncodeIm2col. A
// launch checks the ones that depend on addresses and on dynamic sizes and
// strides.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectImplementation.h"
#include "tilering/Dialect/Tma/IR/Tma.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::tma;

static constexpr int64_t maxBoxExtent = 256;
static constexpr int64_t maxPixels = 1024;
static constexpr int64_t maxStep = 8;
static constexpr int64_t maxStrideBytes = (int64_t{1} << 40) - 1;

static constexpr StringLiteral noBoxMessage =
    "the tile does not divide into boxes that have rows of a multiple of 16 "
    "bytes and extents of at most 256";

llvm::hash_code tma::hash_value(const MapOptions &options) {
  return llvm::hash_combine(
      ArrayRef(options.batch), ArrayRef(options.lowerCorner),
      ArrayRef(options.upperCorner), ArrayRef(options.steps),
      options.padsWithNaN, options.isUnsigned, options.promotionBytes);
}

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

static ParseResult parseOption(AsmParser &parser, StringRef name,
                               MapOptions &options) {
  auto parseList = [&](SmallVectorImpl<int64_t> &list) {
    return parser.parseLSquare() || parser.parseCommaSeparatedList([&] {
      return parser.parseInteger(list.emplace_back());
    }) || parser.parseRSquare();
  };
  if (name == "batch")
    return failure(parseList(options.batch));
  if (name == "im2col")
    return failure(parseList(options.lowerCorner) ||
                   parser.parseKeyword("to") || parseList(options.upperCorner));
  if (name == "steps")
    return failure(parseList(options.steps));
  if (name == "promote")
    return parser.parseInteger(options.promotionBytes);
  if (name == "pad") {
    options.padsWithNaN = true;
    return parser.parseKeyword("nan");
  }
  options.isUnsigned = true;
  return success();
}

Type MapType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  ViewType view;
  if (parser.parseLess() || parseTile(parser, view))
    return {};

  MapOptions options;
  SmallVector<StringRef> unused = {"batch", "im2col",   "steps",
                                   "pad",   "unsigned", "promote"};
  while (succeeded(parser.parseOptionalComma())) {
    StringRef name;
    if (parser.parseOptionalKeyword(&name, unused)) {
      parser.emitError(parser.getCurrentLocation())
          << "expected one of: " << unused;
      return {};
    }
    llvm::erase(unused, name);
    if (parseOption(parser, name, options))
      return {};
  }
  if (parser.parseGreater())
    return {};
  return parser.getChecked<MapType>(loc, view, options);
}

void MapType::print(AsmPrinter &printer) const {
  MapOptions options = getOptions();
  printer << '<';
  printTile(printer, getView());
  if (!options.batch.empty())
    printer << ", batch [" << ArrayRef(options.batch) << ']';
  if (isIm2col())
    printer << ", im2col [" << ArrayRef(options.lowerCorner) << "] to ["
            << ArrayRef(options.upperCorner) << ']';
  if (!options.steps.empty())
    printer << ", steps [" << ArrayRef(options.steps) << ']';
  if (options.padsWithNaN)
    printer << ", pad nan";
  if (options.isUnsigned)
    printer << ", unsigned";
  if (options.promotionBytes != MapOptions().promotionBytes)
    printer << ", promote " << options.promotionBytes;
  printer << '>';
}

//===----------------------------------------------------------------------===//
// Rules of the type
//===----------------------------------------------------------------------===//

unsigned tma::getIm2colBits(int64_t spatialRank) { return 16 / spatialRank; }

/// Returns the channels of one instruction: a panel, or else all of them.
static int64_t getBoxChannels(ViewType view) {
  return view.getSwizzle() ? view.getSwizzle() / view.getElementBytes()
                           : view.getShape().back();
}

static LogicalResult verifyIm2col(ErrorEmitter emitError, ViewType view,
                                  const MapOptions &options) {
  size_t rank = options.lowerCorner.size();
  if (rank < 1 || rank > maxTileRank - 2 || options.upperCorner.size() != rank)
    return emitError() << "both corners must have the same number of "
                          "dimensions, from 1 to 3";
  unsigned bits = getIm2colBits(rank);
  for (int64_t corner :
       llvm::concat<const int64_t>(options.lowerCorner, options.upperCorner))
    if (!llvm::isIntN(bits, corner))
      return emitError() << "a corner in " << rank
                         << " dimensions must be from " << llvm::minIntN(bits)
                         << " to " << llvm::maxIntN(bits) << ", but is "
                         << corner;
  if (!options.batch.empty())
    return emitError() << "an im2col map cannot have a 'batch'";
  if (view.getRank() != 2 || (view.hasLayout() && view.getOrder().front() != 1))
    return emitError() << "the tile of an im2col map must be pixels by "
                          "channels, with the channels innermost";
  if (view.getShape().front() > maxPixels)
    return emitError() << "an im2col tile may have at most " << maxPixels
                       << " pixels, but has " << view.getShape().front();

  int64_t rowBytes = view.getShape().back() * view.getElementBytes();
  if (rowBytes % arrayAlignment)
    return emitError() << "the channels must be a multiple of "
                       << arrayAlignment << " bytes, but are " << rowBytes;
  if (view.hasLayout() && getBoxChannels(view) > maxBoxExtent)
    return emitError() << "without a swizzle, an im2col tile may have at most "
                       << maxBoxExtent << " channels, but has "
                       << getBoxChannels(view);
  return success();
}

static LogicalResult verifyTiled(ErrorEmitter emitError, ViewType view,
                                 const MapOptions &options) {
  ArrayRef<int64_t> batch = options.batch;
  int64_t rank = view.getRank() + std::ssize(batch);
  if (rank > maxTileRank)
    return emitError() << "a map may have at most " << maxTileRank
                       << " dimensions, but has " << rank;
  if (!batch.empty() &&
      (batch.front() < 0 || batch.back() >= rank ||
       llvm::adjacent_find(batch, std::greater_equal()) != batch.end()))
    return emitError()
           << "batch must list dimensions of the array in increasing order";
  if (!view.hasLayout())
    return success();

  std::optional<Coordinates> box = view.getSharedTile().getCopyBox();
  if (!box)
    return emitError() << noBoxMessage;
  for (auto [dim, step] : llvm::enumerate(options.steps)) {
    if (static_cast<int64_t>(dim) == view.getOrder().front() && step != 1)
      return emitError() << "the step along the innermost dimension must be 1, "
                            "but is "
                         << step;
    if ((*box)[dim] * step > maxBoxExtent)
      return emitError() << "with its steps, a box may span at most "
                         << maxBoxExtent << " elements, but spans "
                         << (*box)[dim] * step << " along dimension " << dim;
  }
  return success();
}

// NOLINTBEGIN(performance-unnecessary-value-param): ODS declares it so.
LogicalResult MapType::verify(ErrorEmitter emitError, ViewType view,
                              MapOptions options) {
  // NOLINTEND(performance-unnecessary-value-param)
  Type element = view.getElementType();
  if (options.padsWithNaN &&
      (!element.isFloat() || view.getElementBytes() == 1))
    return emitError() << "only f16, bf16, f32 and f64 can be padded with NaN, "
                          "not "
                       << element;
  if (options.isUnsigned && !element.isInteger(32) && !element.isInteger(64))
    return emitError() << "only i32 and i64 can be 'unsigned', not " << element;
  if (!llvm::is_contained({0, 64, 128, 256}, options.promotionBytes))
    return emitError() << "promote must be 0, 64, 128 or 256, but is "
                       << options.promotionBytes;

  bool isIm2col = !options.lowerCorner.empty() || !options.upperCorner.empty();
  size_t numSteps = isIm2col ? options.lowerCorner.size() : view.getRank();
  if (!options.steps.empty() && options.steps.size() != numSteps)
    return emitError() << "steps must have one entry for each "
                       << (isIm2col ? "spatial dimension"
                                    : "dimension of the tile");
  for (int64_t step : options.steps)
    if (step < 1 || step > maxStep)
      return emitError() << "a step must be from 1 to " << maxStep
                         << ", but is " << step;
  return isIm2col ? verifyIm2col(emitError, view, options)
                  : verifyTiled(emitError, view, options);
}

//===----------------------------------------------------------------------===//
// The descriptor
//===----------------------------------------------------------------------===//

int64_t MapType::getSpatialRank() const {
  return std::ssize(getOptions().lowerCorner);
}

int64_t MapType::getArrayRank() const {
  return isIm2col() ? getSpatialRank() + 2
                    : getView().getRank() + std::ssize(getOptions().batch);
}

SmallVector<int64_t> MapType::getTileDims() const {
  if (isIm2col())
    return {getSpatialRank(), getSpatialRank() + 1};
  MapOptions options = getOptions();
  return llvm::filter_to_vector(llvm::seq(getArrayRank()), [&](int64_t dim) {
    return !llvm::is_contained(options.batch, dim);
  });
}

SmallVector<int64_t> MapType::getArraySteps() const {
  MapOptions options = getOptions();
  SmallVector<int64_t> steps(getArrayRank(), 1), tileDims = getTileDims();
  for (auto [index, step] : llvm::enumerate(options.steps))
    steps[isIm2col() ? index + 1 : tileDims[index]] = step;
  return steps;
}

SmallVector<int64_t> MapType::getArrayOrder() const {
  if (isIm2col())
    return llvm::to_vector(llvm::reverse(llvm::seq(getArrayRank())));
  MapOptions options = getOptions();
  SmallVector<int64_t> order =
      applyPermutation(getTileDims(), getView().getOrder());
  llvm::append_range(order, llvm::reverse(options.batch));
  return order;
}

Coordinates MapType::getBox() const {
  ViewType view = getView();
  return isIm2col() ? Coordinates{view.getShape().front(), getBoxChannels(view)}
                    : *view.getSharedTile().getCopyBox();
}

//===----------------------------------------------------------------------===//
// Rules of the array
//===----------------------------------------------------------------------===//

SmallVector<int64_t> tma::getTileOrder(MemRefType array,
                                       ArrayRef<int64_t> tileDims) {
  SmallVector<int64_t> strides = array.getStridesAndOffset().first;
  auto order = llvm::to_vector(llvm::reverse(llvm::seq(std::ssize(tileDims))));
  auto *unit = llvm::find_if(
      order, [&](int64_t dim) { return strides[tileDims[dim]] == 1; });
  if (unit != order.end())
    std::rotate(order.begin(), unit, unit + 1);
  return order;
}

static std::optional<std::string> findArrayObstacle(MemRefType array,
                                                    int64_t innermost) {
  SmallVector<int64_t> strides = array.getStridesAndOffset().first;
  if (strides[innermost] != 1)
    return "the innermost dimension is not known to have a stride of 1";
  int64_t elementBytes = array.getElementTypeBitWidth() / 8;
  for (auto [dim, stride] : llvm::enumerate(strides)) {
    if (static_cast<int64_t>(dim) == innermost || ShapedType::isDynamic(stride))
      continue;
    std::string subject = "the stride of dimension " + std::to_string(dim);
    if (stride % (arrayAlignment / elementBytes))
      return subject + " is not a multiple of 16 bytes";
    if (stride < 0 || stride > maxStrideBytes / elementBytes)
      return subject + " is negative, or not below 2^40 bytes";
  }
  if (llvm::any_of(array.getShape(),
                   [](int64_t size) { return size > maxArrayExtent; }))
    return "the array is too long for 32-bit coordinates";
  return std::nullopt;
}

std::optional<std::string>
tma::findTensorMapObstacle(MemRefType array, ViewType view,
                           ArrayRef<int64_t> tileDims) {
  if (array.getRank() > maxTileRank)
    return "the array has more than 5 dimensions";
  if (!view.hasLayout())
    view = view.withOrder(getTileOrder(array, tileDims));
  if (std::optional<std::string> obstacle =
          findArrayObstacle(array, tileDims[view.getOrder().front()]))
    return obstacle;
  if (!view.getSharedTile().getCopyBox())
    return noBoxMessage.str();
  return std::nullopt;
}

std::optional<std::string> tma::findTensorMapObstacle(MemRefType array,
                                                      MapType map) {
  if (array.getRank() != map.getArrayRank() ||
      array.getElementType() != map.getView().getElementType())
    return "the array and the tile differ in rank or element type";
  if (array.getMemorySpace())
    return "the array is not in the default memory space";
  if (!map.isIm2col())
    return findTensorMapObstacle(array, map.getView(), map.getTileDims());

  MapOptions options = map.getOptions();
  for (auto [index, lower, upper] :
       llvm::enumerate(options.lowerCorner, options.upperCorner)) {
    int64_t size = array.getDimSize(index + 1);
    if (ShapedType::isStatic(size) && size <= lower - upper)
      return llvm::formatv("the corners leave no pixel of the {0} along "
                           "dimension {1}",
                           size, index + 1)
          .str();
  }
  return findArrayObstacle(array, array.getRank() - 1);
}
