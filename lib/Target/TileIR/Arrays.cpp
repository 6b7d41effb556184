//===- Arrays.cpp - Arguments and tensor views ----------------------------===//

#include "Translator.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::importer;
using tileir::ArrayParameter;
using tileir::Uniform;

static MemRefType getArrayType(Type element, ArrayRef<int64_t> sizes,
                               ArrayRef<int64_t> strides, int64_t offset) {
  // The usual types of vectors and of single elements.
  if (offset == 0 && (strides.empty() || strides == ArrayRef<int64_t>(1)))
    return MemRefType::get(sizes, element);
  return MemRefType::get(
      sizes, element,
      StridedLayoutAttr::get(element.getContext(), offset, strides));
}

static SmallVector<int64_t> getStatic(ArrayRef<Uniform> extents) {
  return llvm::map_to_vector(extents, [](const Uniform &extent) {
    return extent.value ? ShapedType::kDynamic : extent.constant;
  });
}

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

Value Translator::addArray(Block &body, SourceValue pointer,
                           const ArrayParameter &array) {
  Type element = convertStored(*pointer->type->getNumber());
  return body.addArgument(
      array.kind == ArrayParameter::Plain
          ? MemRefType::get(ShapedType::kDynamic, element)
          : getArrayType(element, getStatic(array.extents.sizes),
                         getStatic(array.extents.strides), 0),
      b.getLoc());
}

/// Returns the number of elements from the first of an array to its last.
static Value emitSpan(ImplicitLocOpBuilder &b, ValueRange sizes,
                      ValueRange strides, Value hasElements) {
  Value one = arith::ConstantIndexOp::create(b, 1), span = one;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    Value steps = arith::SubIOp::create(b, size, one);
    span =
        arith::AddIOp::create(b, span, arith::MulIOp::create(b, steps, stride));
  }
  return arith::MulIOp::create(b, span, hasElements);
}

/// Gives the parameters that are an array's sizes and strides their values.
void Translator::bindExtents(const tileir::Extents &extents, ValueRange sizes,
                             ValueRange strides) {
  auto bindExtent = [&](Uniform given, Value checked, Value number) {
    if (!given.value)
      return;
    Type type = convertTile(*given.value->type);
    values[given.value] = {emitIntegerCast(b, number, type)};
    checkedExtents[given.value] = checked;
    if (type.isInteger(32))
      tile::AssumeOp::create(
          b,
          arith::CmpIOp::create(b, arith::CmpIPredicate::sle, checked,
                                arith::ConstantIndexOp::create(b, INT32_MAX)),
          "the kernel takes sizes and strides in 32 bits");
  };
  // A launch does not pass on a stride that no element uses, but the kernel may
  // compute with it. It gets that of packed rows.
  Value one = arith::ConstantIndexOp::create(b, 1), packed = one;
  for (size_t dim : llvm::reverse(llvm::seq(sizes.size()))) {
    Value isUsed =
        arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, sizes[dim], one);
    Value stride =
        extents.strides[dim].value
            ? arith::SelectOp::create(b, isUsed, strides[dim], packed)
            : strides[dim];
    bindExtent(extents.sizes[dim], sizes[dim], sizes[dim]);
    bindExtent(extents.strides[dim], strides[dim], stride);
    packed = arith::MulIOp::create(b, stride, sizes[dim]);
  }
}

/// Has the launch compare an array with the arguments that a view of it takes.
void Translator::checkExtents(BlockArgument array,
                              const tileir::Extents &extents, ValueRange sizes,
                              ValueRange strides, Value hasElements) {
  Value zero = arith::ConstantIndexOp::create(b, 0),
        one = arith::ConstantIndexOp::create(b, 1);
  for (auto [dim, size, stride] : llvm::enumerate(sizes, strides)) {
    auto check = [&](StringRef what, Uniform given, Value actual,
                     Value matters) {
      if (!given.value)
        return;
      Value gap = arith::MulIOp::create(
          b, arith::SubIOp::create(b, actual, getIndex(given.value)), matters);
      tile::AssumeOp::create(
          b, arith::CmpIOp::create(b, arith::CmpIPredicate::eq, gap, zero),
          llvm::formatv(
              "{0} {1} of argument {2} must be argument {3}", what, dim,
              array.getArgNumber(),
              cast<BlockArgument>(arguments.at(given.value)).getArgNumber())
              .str());
    };
    check("size", extents.sizes[dim], size, one);
    Value hasSteps =
        arith::MinSIOp::create(b, arith::SubIOp::create(b, size, one), one);
    check("stride", extents.strides[dim], stride,
          arith::MulIOp::create(b, hasSteps, hasElements));
  }
}

void Translator::bindArray(SourceValue pointer, const ArrayParameter &array) {
  auto argument = cast<BlockArgument>(arguments.at(pointer));
  Value start = emitInteger(b, b.getI64Type(), 0);
  values[pointer] = {start, argument};
  if (array.kind == ArrayParameter::Plain)
    return;

  ValueRange strides =
      memref::ExtractStridedMetadataOp::create(b, argument).getStrides();
  Values sizes;
  Value hasElements = arith::ConstantIndexOp::create(b, 1);
  for (size_t dim : llvm::seq(strides.size())) {
    sizes.push_back(memref::DimOp::create(b, argument, dim));
    hasElements = arith::MinSIOp::create(b, hasElements, sizes.back());
  }
  if (array.kind == ArrayParameter::Described)
    bindExtents(array.extents, sizes, strides);
  else
    checkExtents(argument, array.extents, sizes, strides, hasElements);

  auto vector =
      MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(argument));
  OpFoldResult span = emitSpan(b, sizes, strides, hasElements);
  values[pointer].memory =
      memref::ReinterpretCastOp::create(b, vector, argument, b.getIndexAttr(0),
                                        span, OpFoldResult(b.getIndexAttr(1)));
}

void Translator::addArguments(Block &body) {
  arrays = findArrays(source);
  SmallVector<Attribute> attributes;
  for (size_t position = 0; position < arrays.size(); ++position) {
    SourceValue parameter = source.body.arguments[position];
    const std::optional<ArrayParameter> &array = arrays[position];
    NamedAttrList facts;
    if (array) {
      arguments[parameter] = addArray(body, parameter, *array);
      if (array->alignment > 1)
        facts.set(tile::alignmentAttrName,
                  b.getI64IntegerAttr(array->alignment));
      if (array->kind == ArrayParameter::Described)
        position += 2 * array->extents.sizes.size();
    } else {
      const SourceType &number = *parameter->type->element;
      Value value = body.addArgument(convertStored(number), b.getLoc());
      arguments[parameter] = value;
      if (number.kind == SourceType::I1)
        value = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, value,
                                      emitInteger(b, value.getType(), 0));
      values[parameter] = {value};
    }
    attributes.push_back(b.getDictionaryAttr(facts));
  }
  auto kernel = cast<tile::KernelOp>(body.getParentOp());
  kernel.setFunctionType(b.getFunctionType(body.getArgumentTypes(), {}));
  kernel.setAllArgAttrs(attributes);

  for (auto [parameter, array] : llvm::zip_equal(source.body.arguments, arrays))
    if (array)
      bindArray(parameter, *array);
}

//===----------------------------------------------------------------------===//
// Tensor views
//===----------------------------------------------------------------------===//

Value Translator::findArgument(SourceValue pointer,
                               const tileir::Extents &extents) {
  if (!pointer->parameter)
    return nullptr;
  const ArrayParameter &array = *arrays[*pointer->parameter];
  return array.kind != ArrayParameter::Plain && array.extents == extents
             ? arguments.at(pointer)
             : nullptr;
}

/// Returns a subview of an argument, if `view` has that argument's strides and
/// starts at a multiple of each.
Value Translator::findSlice(const SourceOp &view,
                            ArrayRef<OpFoldResult> sizes) {
  tileir::Address address(view.operands[0]);
  if (!address.base->parameter)
    return nullptr;
  const ArrayParameter &array = *arrays[*address.base->parameter];
  ArrayRef<Uniform> strides = array.extents.strides;
  if (array.kind != ArrayParameter::Described || strides.empty() ||
      strides != ArrayRef<Uniform>(getViewExtents(view).strides))
    return nullptr;

  Values starts(strides.size(), arith::ConstantIndexOp::create(b, 0));
  for (const tileir::Address::Term &term : address.terms) {
    Uniform stride = term.stride.value_or(Uniform{.constant = 1});
    // A bare number may hold whole rows.
    if (llvm::count(strides, stride) != 1 || !term.index->type->isScalar() ||
        (!term.stride && strides.size() > 1))
      return nullptr;
    Value &start = starts[llvm::find(strides, stride) - strides.begin()];
    start = arith::AddIOp::create(
        b, start, emitIntegerCast(b, get(term.index), b.getIndexType()));
  }
  return memref::SubViewOp::create(
      b, arguments.at(address.base),
      SmallVector<OpFoldResult>(starts.begin(), starts.end()), sizes,
      SmallVector<OpFoldResult>(strides.size(), b.getIndexAttr(1)));
}

Value Translator::translateTensorView(const SourceOp &op) {
  SourceValue pointer = op.operands[0];
  if (Value argument =
          findArgument(tileir::skipFacts(pointer), getViewExtents(op)))
    return argument;

  const SourceType &view = op.getType();
  auto mix = [&](ArrayRef<int64_t> known, ArrayRef<SourceValue> operands) {
    return getMixedValues(
        known,
        llvm::map_to_vector(operands,
                            [&](SourceValue each) { return getIndex(each); }),
        b);
  };
  static_assert(SourceType::dynamic == ShapedType::kDynamic);
  SmallVector<OpFoldResult> sizes = mix(view.shape, op.indices);
  if (Value slice = findSlice(op, sizes))
    return slice;
  auto [position, memory] = values.at(pointer);
  return memref::ReinterpretCastOp::create(
      b,
      getArrayType(convertStored(*view.element), view.shape, view.strides,
                   ShapedType::kDynamic),
      memory, OpFoldResult(emitIntegerCast(b, position, b.getIndexType())),
      sizes, mix(view.strides, op.strides));
}
