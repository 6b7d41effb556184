//===- Types.cpp - The tma types in LLVM ----------------------------------===//

#include "TmaToNVVM/Types.h"

#include "Common/Threads.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tilering/Dialect/Tma/IR/Tma.h"

using namespace mlir;
using namespace tilering;

Value tilering::castTo(OpBuilder &builder, Location loc, Type type,
                       Value value) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, loc, type, value)
      .getResult(0);
}

TmaTypeConverter::TmaTypeConverter(MLIRContext *context) : llvm(context) {
  addConversion([this](Type type) {
    return tma::isAggregate(type) ? convertAggregate(type) : type;
  });
  auto addPointer = [&]<typename... Types>(NVVM::NVVMMemorySpace space) {
    Type pointer =
        LLVM::LLVMPointerType::get(context, llvm::to_underlying(space));
    (addConversion([pointer](Types) { return pointer; }), ...);
  };
  using namespace tma;
  addPointer.operator()<MBarrierType, PointerType, StagesType, ViewType>(
      NVVM::NVVMMemorySpace::Shared);
  addPointer.operator()<ClusterType>(NVVM::NVVMMemorySpace::SharedCluster);
  addPointer.operator()<LocalType, MapType>(NVVM::NVVMMemorySpace::Generic);

  addConversion([this](FunctionType type) -> Type {
    SmallVector<Type> inputs, results;
    if (failed(convertTypes(type.getInputs(), inputs)) ||
        failed(convertTypes(type.getResults(), results)))
      return nullptr;
    return type.clone(inputs, results);
  });
  auto cast = [](OpBuilder &builder, Type type, ValueRange inputs,
                 Location loc) {
    return castTo(builder, loc, type, llvm::getSingleElement(inputs));
  };
  addSourceMaterialization(cast);
  addTargetMaterialization(cast);
}

Type TmaTypeConverter::getStoredType(Type type) const {
  return llvm.convertType(convertType(type));
}

Type TmaTypeConverter::convertAggregate(Type aggregate) const {
  // No op of ours can make or take apart an aggregate that it would refuse.
  if (LLVM::isCompatibleType(aggregate) || !tma::canBeField(aggregate))
    return aggregate;
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(aggregate))
    return LLVM::LLVMArrayType::get(getStoredType(array.getElementType()),
                                    array.getNumElements());
  SmallVector<Type> fields = tma::getFieldTypes(aggregate);
  for (Type &field : fields)
    field = getStoredType(field);
  auto record = dyn_cast<LLVM::LLVMStructType>(aggregate);
  return LLVM::LLVMStructType::getLiteral(aggregate.getContext(), fields,
                                          record && record.isPacked());
}

bool TmaTypeConverter::hasLegalTypes(Operation *op) const {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return isLegal(op) && (!function || isLegal(function.getFunctionType())) &&
         llvm::all_of(op->getRegions(),
                      [&](Region &region) { return isLegal(&region); });
}

namespace {
/// Each type becomes one other, so calls, loops, branches, selects and roles
/// all keep their structure.
struct Retype : ConversionPattern {
  Retype(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), /*benefit=*/0,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (isa_and_nonnull<tma::TmaDialect>(op->getDialect()))
      return rewriter.notifyMatchFailure(op, "needs a lowering of its own");
    for (Region &region : op->getRegions())
      if (failed(rewriter.convertRegionTypes(&region, *typeConverter)))
        return failure();
    // A role finds its warps by counting the roles before it, so its copy must
    // not stand beside it.
    if (op->getNumResults() == 0) {
      rewriter.modifyOpInPlace(op, [&] { retype(op, operands); });
      return success();
    }

    Operation *copy = op->cloneWithoutRegions();
    retype(copy, operands);
    rewriter.insert(copy);
    for (auto [from, to] : llvm::zip(op->getRegions(), copy->getRegions()))
      rewriter.inlineRegionBefore(from, to, to.end());
    rewriter.replaceOp(op, copy);
    return success();
  }

  void retype(Operation *op, ValueRange operands) const {
    op->setOperands(operands);
    for (Value result : op->getResults())
      result.setType(typeConverter->convertType(result.getType()));
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      function.setFunctionTypeAttr(TypeAttr::get(
          typeConverter->convertType(function.getFunctionType())));
  }
};
} // namespace

void tilering::populateRetypingPattern(const TmaTypeConverter &converter,
                                       RewritePatternSet &patterns) {
  patterns.add<Retype>(converter, patterns.getContext());
}
