//===- Packing.cpp - Elements as bits and words ---------------------------===//

#include "TileToNVVM/Packing.h"

#include "Common/Threads.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tilering/Analysis/Scratch.h"

using namespace mlir;
using namespace tilering;

static constexpr int64_t wordBytes = 4;

static Value changeType(ImplicitLocOpBuilder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (value.getType().isIndex() || type.isIndex())
    return arith::IndexCastOp::create(b, type, value);
  if (value.getType().isInteger(1))
    return arith::ExtUIOp::create(b, type, value);
  if (type.isInteger(1))
    return arith::TruncIOp::create(b, type, value);
  return arith::BitcastOp::create(b, type, value);
}

Value tilering::toStorage(ImplicitLocOpBuilder &b, Value element) {
  return changeType(b, element, getStorageType(element.getType()));
}

Value tilering::fromStorage(ImplicitLocOpBuilder &b, Value stored,
                            Type elementType) {
  return changeType(b, stored, elementType);
}

Value tilering::packVector(ImplicitLocOpBuilder &b, ValueRange elements) {
  Value vector = LLVM::PoisonOp::create(
      b, VectorType::get(elements.size(),
                         getStorageType(elements.front().getType())));
  for (auto [index, element] : llvm::enumerate(elements)) {
    Value stored = toStorage(b, element);
    vector =
        LLVM::InsertElementOp::create(b, vector, stored, emitI32(b, index));
  }
  return vector;
}

SmallVector<Value> tilering::unpackVector(ImplicitLocOpBuilder &b, Value vector,
                                          Type elementType) {
  SmallVector<Value> elements;
  for (int64_t index :
       llvm::seq(cast<VectorType>(vector.getType()).getDimSize(0)))
    elements.push_back(fromStorage(
        b, LLVM::ExtractElementOp::create(b, vector, emitI32(b, index)),
        elementType));
  return elements;
}

/// Returns the bits of `elements`, which fill at most a word, as one integer.
static Value packInteger(ImplicitLocOpBuilder &b, ValueRange elements) {
  Type type = b.getIntegerType(8 * elements.size() *
                               getStorageBytes(elements.front().getType()));
  return b.createOrFold<LLVM::BitcastOp>(
      type, elements.size() == 1 ? toStorage(b, elements.front())
                                 : packVector(b, elements));
}

SmallVector<Value> tilering::packWords(ImplicitLocOpBuilder &b,
                                       ValueRange elements) {
  Type word = b.getI32Type();
  int64_t bytes = getStorageBytes(elements.front().getType());
  size_t run = std::clamp<int64_t>(wordBytes / bytes, 1, elements.size());
  SmallVector<Value> words;
  for (; !elements.empty(); elements = elements.drop_front(run)) {
    Value bits = packInteger(b, elements.take_front(run));
    if (bytes > wordBytes)
      llvm::append_range(
          words,
          unpackVector(
              b, LLVM::BitcastOp::create(b, VectorType::get(2, word), bits),
              word));
    else
      words.push_back(
          bits.getType() == word ? bits : LLVM::ZExtOp::create(b, word, bits));
  }
  return words;
}

SmallVector<Value> tilering::unpackWords(ImplicitLocOpBuilder &b,
                                         ValueRange words, Type elementType,
                                         int64_t count) {
  Type stored = getStorageType(elementType);
  int64_t bytes = getStorageBytes(elementType);
  int64_t run = std::clamp<int64_t>(wordBytes / bytes, 1, count);
  size_t step = llvm::divideCeilSigned(bytes, wordBytes);
  SmallVector<Value> elements;
  for (; !words.empty(); words = words.drop_front(step)) {
    Value bits = step > 1 ? packVector(b, words.take_front(step)) : words[0];
    if (run * bytes < wordBytes)
      bits = LLVM::TruncOp::create(b, b.getIntegerType(8 * run * bytes), bits);
    if (run == 1)
      elements.push_back(fromStorage(
          b, b.createOrFold<LLVM::BitcastOp>(stored, bits), elementType));
    else
      llvm::append_range(
          elements,
          unpackVector(
              b, LLVM::BitcastOp::create(b, VectorType::get(run, stored), bits),
              elementType));
  }
  return elements;
}

Type tilering::getStructOf(TypeRange fields) {
  return LLVM::LLVMStructType::getLiteral(fields.front().getContext(),
                                          llvm::to_vector(fields));
}

Value tilering::packStruct(ImplicitLocOpBuilder &b, ValueRange fields) {
  Value packed = LLVM::PoisonOp::create(b, getStructOf(fields));
  for (auto [index, field] : llvm::enumerate(fields))
    packed = LLVM::InsertValueOp::create(b, packed, field, index);
  return packed;
}

SmallVector<Value> tilering::unpackStruct(ImplicitLocOpBuilder &b,
                                          Value packed) {
  auto type = dyn_cast<LLVM::LLVMStructType>(packed.getType());
  if (!type)
    return {packed};
  SmallVector<Value> fields;
  for (int64_t index : llvm::seq(type.getBody().size()))
    fields.push_back(LLVM::ExtractValueOp::create(b, packed, index));
  return fields;
}
