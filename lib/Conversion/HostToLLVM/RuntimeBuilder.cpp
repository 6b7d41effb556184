//===- RuntimeBuilder.cpp - Calls of the C API ----------------------------===//

#include "HostToLLVM/RuntimeBuilder.h"

#include "Common/Arguments.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/IR/TypeUtilities.h"
#include "tilering/Runtime/FunctionCode.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::host;

LLVM::LLVMStructType host::getArgumentType(MLIRContext *context) {
  Type i32 = IntegerType::get(context, 32);
  Type pointer = LLVM::LLVMPointerType::get(context);
  return LLVM::LLVMStructType::getLiteral(
      context, {i32, i32, pointer, pointer, pointer});
}

LLVM::GlobalOp host::addBytes(SymbolTable &symbols, Location loc,
                              StringRef name, StringRef bytes) {
  OpBuilder builder(loc.getContext());
  // A name that is free from the start spares the table its search for one.
  std::string unique =
      llvm::formatv("{0}.{1:x-}", name, llvm::xxh3_64bits(bytes));
  if (auto known = symbols.lookup<LLVM::GlobalOp>(unique);
      known && known.getValueOrNull() == builder.getStringAttr(bytes))
    return known;
  auto global = LLVM::GlobalOp::create(
      builder, loc, LLVM::LLVMArrayType::get(builder.getI8Type(), bytes.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, unique,
      builder.getStringAttr(bytes));
  symbols.insert(global);
  return global;
}

RuntimeBuilder::RuntimeBuilder(Operation *op, RewriterBase &rewriter,
                               const LLVMTypeConverter &converter,
                               SymbolTableCollection &symbols)
    : ImplicitLocOpBuilder(op->getLoc(), rewriter), rewriter(rewriter),
      converter(converter),
      function(op->getParentOfType<FunctionOpInterface>()),
      symbols(symbols.getSymbolTable(function->getParentOp())) {}

Value RuntimeBuilder::emitI64(int64_t value) {
  return LLVM::ConstantOp::create(*this, getI64Type(), value);
}

Value RuntimeBuilder::emitString(StringRef text) {
  return LLVM::AddressOfOp::create(
      *this, addBytes(symbols, getLoc(), "text", text.str() + '\0'));
}

Value RuntimeBuilder::emitArray(ValueRange values) {
  if (values.empty())
    return LLVM::ZeroOp::create(*this, getPointerType());
  Type element = values.front().getType();
  // Anywhere else, a loop would grow the stack on every trip.
  InsertPoint point = saveInsertionPoint();
  setInsertionPointToStart(&function.front());
  Value array = LLVM::AllocaOp::create(*this, getPointerType(), element,
                                       emitI64(values.size()));
  restoreInsertionPoint(point);
  for (auto [position, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(*this, value,
                          LLVM::GEPOp::create(*this, getPointerType(), element,
                                              array, LLVM::GEPArg(position)));
  return array;
}

Value RuntimeBuilder::emitArgument(Type type, ValueRange pointers) {
  auto array = dyn_cast<MemRefType>(type);
  SmallVector<Value> fields = {
      LLVM::ConstantOp::create(*this, getI32Type(),
                               wrapType(describe(type).type)),
      LLVM::ConstantOp::create(*this, getI32Type(),
                               array ? array.getRank()
                                     : int64_t{TileRingRankScalar})};
  llvm::append_range(fields, pointers);
  Value argument = LLVM::ZeroOp::create(*this, getArgumentType(getContext()));
  for (auto [position, field] : llvm::enumerate(fields))
    argument = LLVM::InsertValueOp::create(*this, argument, field, position);
  return argument;
}

Value RuntimeBuilder::emitArguments(TypeRange types, ValueRange values) {
  SmallVector<Value> arguments;
  for (auto [type, value] : llvm::zip_equal(types, values)) {
    auto array = dyn_cast<MemRefType>(type);
    if (!array) {
      arguments.push_back(emitArgument(type, emitArray(value)));
      continue;
    }
    MemRefDescriptor descriptor(value);
    SmallVector<Value> sizes, strides;
    for (int64_t dim : llvm::seq(array.getRank())) {
      sizes.push_back(descriptor.size(*this, getLoc(), dim));
      strides.push_back(descriptor.stride(*this, getLoc(), dim));
    }
    arguments.push_back(emitArgument(
        type, {descriptor.bufferPtr(*this, getLoc(), converter, array),
               emitArray(sizes), emitArray(strides)}));
  }
  return emitArray(arguments);
}

Value RuntimeBuilder::emitCall(StringRef name, Type result,
                               ValueRange operands) {
  SmallVector<Value> all = {function.getArgument(0)};
  llvm::append_range(all, operands);
  auto callee = symbols.lookup<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    OpBuilder detached(getContext());
    callee = LLVM::LLVMFuncOp::create(
        detached, function.getLoc(), name,
        LLVM::LLVMFunctionType::get(
            result, llvm::to_vector(ValueRange(all).getTypes())));
    symbols.insert(callee);
  }
  return LLVM::CallOp::create(*this, callee, all).getResult();
}

void RuntimeBuilder::emitCheckedCall(StringRef name, ValueRange operands) {
  std::string place = function.getName().str();
  if (auto file = getLoc()->findInstanceOf<FileLineColLoc>())
    place = llvm::formatv("{0}:{1}:{2}", file.getFilename().getValue(),
                          file.getLine(), file.getColumn());
  SmallVector<Value> all = {emitString(place)};
  llvm::append_range(all, operands);
  Value hasSucceeded = emitCall(name, getI1Type(), all);

  Block *before = getInsertionBlock();
  Block *after = rewriter.splitBlock(before, getInsertionPoint());
  Block *exit = createBlock(after);
  LLVM::ReturnOp::create(*this, ValueRange());
  setInsertionPointToEnd(before);
  LLVM::CondBrOp::create(*this, hasSucceeded, after, exit);
  setInsertionPointToStart(after);
}
