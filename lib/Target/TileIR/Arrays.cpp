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

void Translator::bindArray(SourceValue pointer, const ArrayParameter &array) {
  Value argument = arguments.at(pointer);
  Value start = emitInteger(b, b.getI64Type(), 0);
  if (array.kind == ArrayParameter::Plain) {
    values[pointer] = {start, argument};
    return;
  }

  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value one = arith::ConstantIndexOp::create(b, 1);
  Value last = zero, any = one;
  ValueRange strides =
      memref::ExtractStridedMetadataOp::create(b, argument).getStrides();
  for (auto [dim, givenSize, givenStride] :
       llvm::enumerate(array.extents.sizes, array.extents.strides)) {
    Value size = memref::DimOp::create(b, argument, dim);
    Value steps = arith::SubIOp::create(b, size, one);
    last = arith::AddIOp::create(b, last,
                                 arith::MulIOp::create(b, steps, strides[dim]));
    any = arith::MinSIOp::create(b, any, size);

    auto tie = [&](Uniform given, Value actual, Value matters, StringRef what) {
      if (!given.value)
        return;
      if (array.kind == ArrayParameter::Described) {
        values[given.value] = {
            emitIntegerCast(b, actual, convertTile(*given.value->type))};
        return;
      }
      Value gap = arith::MulIOp::create(
          b, arith::SubIOp::create(b, actual, getIndex(given.value)), matters);
      tile::AssumeOp::create(
          b, arith::CmpIOp::create(b, arith::CmpIPredicate::eq, gap, zero),
          llvm::formatv(
              "{0} {1} of argument {2} must be argument {3}", what, dim,
              cast<BlockArgument>(argument).getArgNumber(),
              cast<BlockArgument>(arguments.at(given.value)).getArgNumber())
              .str());
    };
    tie(givenSize, size, one, "size");
    // A launch does not pass on a stride that no element uses.
    tie(givenStride, strides[dim], arith::MinSIOp::create(b, steps, one),
        "stride");
  }

  Value span =
      arith::MulIOp::create(b, arith::AddIOp::create(b, last, one), any);
  auto vector =
      MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(argument));
  values[pointer] = {start,
                     memref::ReinterpretCastOp::create(
                         b, vector, argument, b.getIndexAttr(0),
                         OpFoldResult(span), OpFoldResult(b.getIndexAttr(1)))};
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
