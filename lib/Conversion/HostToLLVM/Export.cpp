//===- Export.cpp - Host functions for the runtime ------------------------===//

#include "HostToLLVM/Export.h"

#include "Common/Arguments.h"
#include "HostToLLVM/RuntimeBuilder.h"
#include "KernelToLLVM/Outline.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "tilering/Conversion/Passes.h"
#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Runtime/FunctionCode.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::host;

/// As that of an allocation, so that TMA can read a constant.
static constexpr unsigned constantAlignment = 256;

//===----------------------------------------------------------------------===//
// The signature
//===----------------------------------------------------------------------===//

/// Names the kernel as its manifest does, and adds the arrays that it writes.
static LogicalResult resolve(tile::LaunchKernelOp launch,
                             SymbolTableCollection &symbols,
                             DenseSet<Value> &written) {
  auto json = symbols.lookupNearestSymbolFrom(launch, launch.getKernel())
                  ->getAttrOfType<StringAttr>(manifestAttrName);
  if (!json)
    return launch.emitOpError("needs a lowered kernel; run --tile-to-nvvm");
  llvm::Expected<KernelManifest> manifest = parseManifest(json);
  if (!manifest)
    return launch.emitError(llvm::toString(manifest.takeError()));
  launch.setKernelAttr(SymbolRefAttr::get(launch.getContext(), manifest->name));
  for (auto [value, argument] :
       llvm::zip(launch.getArguments(), manifest->arguments))
    if (argument.isWritten)
      written.insert(value);
  return success();
}

static Signature getSignature(func::FuncOp function,
                              const DenseSet<Value> &written) {
  Signature signature{function->getAttrOfType<StringAttr>(hostAttrName).str()};
  BufferViewFlowAnalysis views(function);
  for (auto [position, value] : llvm::enumerate(function.getArguments())) {
    Argument &argument =
        signature.arguments.emplace_back(describe(value.getType()));
    auto name = dyn_cast<NameLoc>(value.getLoc());
    argument.name =
        name ? name.getName().str() : "arg" + llvm::utostr(position);
    argument.isWritten = llvm::any_of(views.resolve(value), [&](Value view) {
      return written.contains(view);
    });
    if (auto array = dyn_cast<MemRefType>(value.getType());
        array && array.getLayout().isIdentity())
      signature.packed.push_back(position);
  }
  for (Type type : function.getResultTypes())
    signature.results.push_back(describe(type));
  return signature;
}

//===----------------------------------------------------------------------===//
// Arguments and constants
//===----------------------------------------------------------------------===//

static Value castTo(ImplicitLocOpBuilder &b, Type type, Value value) {
  return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
}

static Value emitElement(ImplicitLocOpBuilder &b, Type type, Value array,
                         int64_t position) {
  return LLVM::GEPOp::create(
      b, array.getType(), type, array,
      ValueRange(LLVM::ConstantOp::create(b, b.getI64Type(), position)));
}

/// Returns the value of `type` that the `TileRingArgument` stands for.
static Value unpack(ImplicitLocOpBuilder &b, const LLVMTypeConverter &converter,
                    Type type, Value argument) {
  Value data = LLVM::ExtractValueOp::create(b, argument, Data);
  auto array = dyn_cast<MemRefType>(type);
  if (!array)
    return LLVM::LoadOp::create(b, converter.convertType(type), data);

  auto get = [&](int64_t known, ArgumentField field = Sizes,
                 int64_t dim = 0) -> Value {
    if (ShapedType::isStatic(known))
      return LLVM::ConstantOp::create(b, b.getI64Type(), known);
    Value extents = LLVM::ExtractValueOp::create(b, argument, field);
    return LLVM::LoadOp::create(b, b.getI64Type(),
                                emitElement(b, b.getI64Type(), extents, dim));
  };
  Location loc = b.getLoc();
  auto [strides, offset] = array.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    offset = 0;
  Value base = emitElement(b, converter.convertType(array.getElementType()),
                           data, -offset);
  auto descriptor =
      MemRefDescriptor::poison(b, loc, converter.convertType(type));
  descriptor.setAllocatedPtr(b, loc, base);
  descriptor.setAlignedPtr(b, loc, base);
  descriptor.setConstantOffset(b, loc, offset);
  // The caller is free in a stride that no element depends on.
  Value packed = get(1);
  for (int64_t dim : llvm::reverse(llvm::seq(array.getRank()))) {
    Value size = get(array.getDimSize(dim), Sizes, dim);
    descriptor.setSize(b, loc, dim, size);
    descriptor.setStride(b, loc, dim,
                         array.getLayout().isIdentity()
                             ? packed
                             : get(strides[dim], Strides, dim));
    packed = LLVM::MulOp::create(b, packed, size);
  }
  return descriptor;
}

static LogicalResult appendElements(memref::GlobalOp global,
                                    std::string &bytes) {
  Attribute value = global.getConstantInitValue();
  if (!value || !tma::isStorable(global.getType().getElementType()))
    return failure();
  auto append = [&](ArrayRef<char> data) {
    bytes.append(data.begin(), data.end());
  };
  if (auto dense = dyn_cast<DenseElementsAttr>(value)) {
    for (int64_t left = dense.isSplat() ? dense.size() : 1; left > 0; --left)
      append(dense.getRawData());
    return success();
  }
  auto resource = dyn_cast<DenseResourceElementsAttr>(value);
  if (!resource ||
      std::ssize(resource.getData()) * 8 !=
          resource.size() * resource.getElementType().getIntOrFloatBitWidth())
    return failure();
  append(resource.getData());
  return success();
}

/// Returns the bytes of the constants of `function`, which then finds them at
/// `address`.
static FailureOr<std::string>
gatherConstants(func::FuncOp function, Value address,
                const LLVMTypeConverter &converter,
                SymbolTableCollection &symbols) {
  std::string bytes;
  DenseMap<Operation *, int64_t> offsets;
  WalkResult result = function.walk([&](memref::GetGlobalOp op) -> WalkResult {
    auto global =
        symbols.lookupNearestSymbolFrom<memref::GlobalOp>(op, op.getNameAttr());
    bytes.resize(llvm::alignTo(bytes.size(), constantAlignment));
    if (offsets.try_emplace(global, bytes.size()).second &&
        failed(appendElements(global, bytes)))
      return op.emitError("a constant array needs all its elements, dense or "
                          "in a resource, of a type that memory can hold");
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Value descriptor = MemRefDescriptor::fromStaticShape(
        b, op.getLoc(), converter, op.getType(),
        emitElement(b, b.getI8Type(), address, offsets[global]));
    IRRewriter(b).replaceOp(op, castTo(b, op.getType(), descriptor));
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  return bytes;
}

//===----------------------------------------------------------------------===//
// The code
//===----------------------------------------------------------------------===//

static LogicalResult addCode(SymbolTable &symbols, const Signature &signature,
                             StringRef constants, LLVM::LLVMFuncOp body) {
  std::string name = getPtxName("tilering_", signature.name);
  if (symbols.lookup(name))
    return emitError(body.getLoc())
           << "two functions would have the name " << name << " in C";
  ImplicitLocOpBuilder b(body.getLoc(), body.getContext());
  Type i64 = b.getI64Type(), pointer = b.getType<LLVM::LLVMPointerType>();
  auto type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), {i64, pointer, pointer, pointer, i64, pointer});
  auto code = LLVM::GlobalOp::create(b, type, /*isConstant=*/true,
                                     LLVM::Linkage::External, name,
                                     /*value=*/nullptr, alignof(uint64_t));
  symbols.insert(code);
  std::string json = printSignature(signature);
  code->setAttr(signatureAttrName, b.getStringAttr(json));

  b.createBlock(&code.getInitializerRegion());
  auto point = [&](StringRef name, StringRef bytes) {
    return LLVM::AddressOfOp::create(
        b, addBytes(symbols, b.getLoc(), name, bytes));
  };
  Value value = LLVM::PoisonOp::create(b, type);
  SmallVector<Value> fields = {
      LLVM::ConstantOp::create(b, i64, TileRingFunctionCode::newestVersion),
      point("signature", json + '\0'),
      LLVM::AddressOfOp::create(b, pointer, bundleSymbolName),
      point("constants", constants),
      LLVM::ConstantOp::create(b, i64, constants.size()),
      LLVM::AddressOfOp::create(b, body)};
  for (auto [position, field] : llvm::enumerate(fields))
    value = LLVM::InsertValueOp::create(b, value, field, position);
  LLVM::ReturnOp::create(b, value);
  return success();
}

LogicalResult host::exportFunction(func::FuncOp function, ModuleOp module,
                                   const LLVMTypeConverter &converter,
                                   SymbolTableCollection &symbols) {
  DenseSet<Value> written;
  WalkResult result = function.walk([&](tile::LaunchKernelOp op) -> WalkResult {
    return resolve(op, symbols, written);
  });
  if (result.wasInterrupted())
    return failure();
  Signature signature = getSignature(function, written);

  ImplicitLocOpBuilder b(function.getLoc(), function.getContext());
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  auto body = LLVM::LLVMFuncOp::create(
      b, getPtxName("body.", signature.name),
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                  {pointer, pointer, pointer}),
      LLVM::Linkage::Internal);
  symbols.getSymbolTable(module).insert(body);
  Block *entry = body.addEntryBlock(b);
  FailureOr<std::string> constants =
      gatherConstants(function, entry->getArgument(2), converter, symbols);
  if (failed(constants))
    return failure();

  b.setInsertionPointToStart(entry);
  Type record = getArgumentType(b.getContext());
  SmallVector<Value> values;
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes())) {
    Value argument = LLVM::LoadOp::create(
        b, record, emitElement(b, record, entry->getArgument(1), position));
    values.push_back(castTo(b, type, unpack(b, converter, type, argument)));
  }
  IRRewriter(b).mergeBlocks(&function.front(), entry, values);
  return addCode(symbols.getSymbolTable(module), signature, *constants, body);
}
