//===- Rearrangements.cpp - Ops that only move elements -------------------===//

#include "Translator.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::importer;

/// Repeats the whole of `tile` along `dim`.
static Value emitCopies(ImplicitLocOpBuilder &b, Value tile, size_t dim,
                        int64_t copies) {
  SmallVector<int64_t> shape(getShape(tile));
  int64_t outer = llvm::product_of(Shape(shape).take_front(dim));
  int64_t inner = llvm::product_of(Shape(shape).drop_front(dim));
  tile = emitBroadcast(b, emitReshape(b, tile, {outer, 1, inner}),
                       {outer, copies, inner});
  shape[dim] *= copies;
  return emitReshape(b, tile, shape);
}

Value Translator::translateInsert(const SourceOp &op) {
  Value part = get(op.operands[0]), whole = get(op.operands[1]);
  Shape shape = op.getType().shape;
  Type indices = getTileType(shape, b.getIndexType());
  Value isInside = emitInteger(b, getTileType(shape, b.getI1Type()), 1);
  for (auto [dim, extent] : llvm::enumerate(op.operands[0]->type->shape)) {
    part = emitCopies(b, part, dim, shape[dim] / extent);
    Value positions = tile::IotaOp::create(b, indices, dim);
    Value numbers =
        arith::DivUIOp::create(b, positions, emitInteger(b, indices, extent));
    Value wanted = emitBroadcast(b, getIndex(op.operands[2 + dim]), shape);
    isInside = arith::AndIOp::create(
        b, isInside,
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, numbers, wanted));
  }
  return arith::SelectOp::create(b, isInside, part, whole);
}

/// The lowest byte of a number comes first.
Value Translator::translateBytes(const SourceOp &op) {
  bool packs = op.is(Opcode::Pack);
  const SourceType &numbers = packs ? *op.operands[0]->type : op.getType();
  unsigned width = numbers.element->getWidth();
  Type bits = b.getIntegerType(width), result = convertTile(op.getType());
  int64_t count = numbers.shape[0], shape[] = {count, width / 8};
  Value value = get(op.operands[0]);
  if (width == 8)
    return arith::BitcastOp::create(b, result, value);

  Type table = getTileType(shape, bits);
  Value positions = tile::IotaOp::create(b, table, 1);
  Value shifts = arith::MulIOp::create(b, positions, emitInteger(b, table, 8));
  if (packs) {
    value = arith::BitcastOp::create(b, getTileType(count, bits), value);
    value = emitBroadcast(b, emitReshape(b, value, {count, 1}), shape);
    value = arith::ShRUIOp::create(b, value, shifts);
    return emitReshape(b, emitIntegerCast(b, value, b.getI8Type()),
                       op.getType().shape);
  }
  value = arith::ExtUIOp::create(b, table, emitReshape(b, value, shape));
  value = arith::ShLIOp::create(b, value, shifts);
  auto reduce = tile::ReduceOp::create(b, getTileType(count, bits), value, 1,
                                       /*scratch=*/Value());
  {
    OpBuilder::InsertionGuard guard(b);
    Block *body = b.createBlock(&reduce.getCombiner(), {}, {bits, bits},
                                {b.getLoc(), b.getLoc()});
    Value both =
        arith::OrIOp::create(b, body->getArgument(0), body->getArgument(1));
    tile::YieldOp::create(b, both);
  }
  return arith::BitcastOp::create(b, result, reduce.getResult(0));
}

Translation Translator::translateRearrangement(const SourceOp &op) {
  using enum Opcode;
  ArrayRef<SourceValue> sources =
      ArrayRef(op.operands).drop_front(op.is(Select));
  auto [first, memory] = values.at(sources.front());
  Shape shape = op.getType().shape;
  if (op.is(Select) || op.is(Cat) || op.is(Insert)) {
    Value other = values.at(sources[1]).memory;
    if (memory != other && op.is(Select) && shape.empty())
      memory = arith::SelectOp::create(b, get(op.operands[0]), memory, other);
    else if (memory != other)
      refuse(op, "a tile would hold pointers into two arrays");
  }

  switch (op.info->opcode) {
  case Broadcast:
    return {emitBroadcast(b, first, shape), memory};
  case Cat:
    return {tile::ConcatOp::create(
                b, convertTile(op.getType()), {first, get(sources[1])},
                op.get<uint64_t>(Key::Dim), /*scratch=*/Value()),
            memory};
  case Extract: {
    if (shape.empty())
      return {first, memory};
    Values offsets;
    for (auto [index, extent] : llvm::zip_equal(sources.drop_front(), shape)) {
      Value number = getIndex(index);
      offsets.push_back(arith::MulIOp::create(
          b, number, arith::ConstantIndexOp::create(b, extent)));
    }
    return {tile::ExtractOp::create(b, convertTile(op.getType()), first,
                                    offsets,
                                    /*scratch=*/Value()),
            memory};
  }
  case Insert:
    return {translateInsert(op), memory};
  case Offset:
    return {arith::AddIOp::create(
                b, first, emitIntegerCast(b, get(sources[1]), b.getI64Type())),
            memory};
  case Permute:
    return {emitPermute(b, first, op.permutation), memory};
  case Reshape:
    return {emitReshape(b, first, shape), memory};
  case Select:
    return {
        arith::SelectOp::create(b, get(op.operands[0]), first, get(sources[1])),
        memory};
  default:
    llvm_unreachable("the op is not a rearrangement");
  }
}
