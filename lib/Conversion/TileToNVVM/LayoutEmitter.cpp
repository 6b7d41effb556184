//===- LayoutEmitter.cpp - Layouts evaluated at run time ------------------===//

#include "TileToNVVM/LayoutEmitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <map>

using namespace mlir;
using namespace tilering;

template <typename OpT>
static Value emitWith(ImplicitLocOpBuilder &b, Value value, int64_t constant) {
  return b.createOrFold<OpT>(value, emitI32(b, constant));
}

Value tilering::emitLinearMap(ImplicitLocOpBuilder &b, Value input,
                              ArrayRef<int64_t> images) {
  // Bits that move by the same distance move together.
  std::map<int, int64_t> masksByShift;
  for (auto [from, image] : llvm::enumerate(images))
    for (uint64_t bits = image; bits; bits &= bits - 1)
      masksByShift[llvm::countr_zero(bits) - from] |= int64_t{1} << from;

  Value result = emitI32(b, 0);
  for (auto [shift, mask] : masksByShift) {
    Value bits = emitWith<arith::AndIOp>(b, input, mask);
    bits = shift < 0 ? emitWith<arith::ShRUIOp>(b, bits, -shift)
                     : emitWith<arith::ShLIOp>(b, bits, shift);
    result = b.createOrFold<arith::XOrIOp>(bits, result);
  }
  return result;
}

Value tilering::emitDigit(ImplicitLocOpBuilder &b, Value value, int64_t stride,
                          int64_t radix) {
  return emitWith<arith::RemUIOp>(b, emitWith<arith::DivUIOp>(b, value, stride),
                                  radix);
}

Value tilering::addWeighted(ImplicitLocOpBuilder &b, Value sum, Value digit,
                            int64_t weight) {
  return b.createOrFold<arith::AddIOp>(
      emitWith<arith::MulIOp>(b, digit, weight), sum);
}

ElementEmitter::ElementEmitter(ImplicitLocOpBuilder &b, const Layout &layout,
                               const ThreadPlace &place)
    : b(b), layout(layout), threadBits(layout.getRank(), 0) {
  PerAxis<Value> position{{Value(), place.lane, place.warp}};
  for (unsigned dim : llvm::seq(layout.getRank())) {
    Value coordinate = emitI32(b, 0);
    for (Axis axis : {Axis::Lane, Axis::Warp}) {
      SmallVector<int64_t> images;
      for (const Coordinates &basis : layout.getBases(axis)) {
        images.push_back(basis[dim]);
        threadBits[dim] |= basis[dim];
      }
      coordinate = b.createOrFold<arith::XOrIOp>(
          emitLinearMap(b, position[axis], images), coordinate);
    }
    for (const PlacedDigit &digit : layout.getDigits())
      if (digit.axis != Axis::Register && digit.dim == dim)
        coordinate = addWeighted(
            b, coordinate,
            emitDigit(b, position[digit.axis], digit.axisStride, digit.radix),
            digit.dimStride);
    first.push_back(coordinate);
  }
}

SplitElement ElementEmitter::emitSplit(int64_t reg) {
  SplitElement element;
  for (auto [start, step, bits] :
       llvm::zip_equal(first, layout.apply({{reg}}), threadBits)) {
    // Where no thread sets a bit, exclusive or is addition, which can fold into
    // an address.
    element.bases.push_back(emitWith<arith::XOrIOp>(b, start, step & bits));
    element.offsets.push_back(step & ~bits);
  }
  return element;
}

SmallVector<Value> ElementEmitter::emit(int64_t reg) {
  auto [element, offsets] = emitSplit(reg);
  for (auto [coordinate, offset] : llvm::zip_equal(element, offsets))
    coordinate = emitWith<arith::AddIOp>(b, coordinate, offset);
  return element;
}

Value tilering::emitLocate(ImplicitLocOpBuilder &b, const Layout &layout,
                           ValueRange element) {
  Value offset = emitI32(b, 0);
  for (auto [dim, extent] : llvm::enumerate(layout.getAtom())) {
    SmallVector<int64_t> images;
    Coordinates unit(layout.getRank(), 0);
    for (unit[dim] = 1; unit[dim] < extent; unit[dim] *= 2)
      images.push_back(layout.locate(unit)[Axis::Offset]);
    offset = b.createOrFold<arith::XOrIOp>(
        emitLinearMap(b, element[dim], images), offset);
  }
  for (const PlacedDigit &digit : layout.getDigits())
    offset = addWeighted(
        b, offset,
        emitDigit(b, element[*digit.dim], digit.dimStride, digit.radix),
        digit.axisStride);
  return offset;
}

Value tilering::emitIsOwner(ImplicitLocOpBuilder &b, const Layout &layout,
                            const ThreadPlace &place) {
  SmallVector<Value> copies;
  for (auto [axis, index] :
       {std::pair(Axis::Lane, place.lane), std::pair(Axis::Warp, place.warp)}) {
    if (int64_t bits = layout.getRepeatedBits(axis))
      copies.push_back(emitWith<arith::AndIOp>(b, index, bits));
    for (const PlacedDigit &digit : layout.getDigits())
      if (digit.axis == axis && !digit.dim)
        copies.push_back(emitDigit(b, index, digit.axisStride, digit.radix));
  }
  Value zero = emitI32(b, 0), any = zero;
  for (Value copy : copies)
    any = b.createOrFold<arith::OrIOp>(copy, any);
  return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, any, zero);
}

void tilering::enterIfOwner(ImplicitLocOpBuilder &b, const Layout &layout,
                            const ThreadPlace &place) {
  if (layout.repeatsThreads())
    b.setInsertionPoint(scf::IfOp::create(b, emitIsOwner(b, layout, place),
                                          /*withElseRegion=*/false)
                            .thenYield());
}
