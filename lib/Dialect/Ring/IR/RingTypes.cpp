//===- RingTypes.cpp - The ring dialect and its types ---------------------===//

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "tilering/Interfaces/BytecodeVersion.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tilering;
using namespace tilering::ring;

// NOLINTNEXTLINE(misc-unused-using-decls): the generated code calls these.
using tma::parseStages, tma::printStages;

#include "tilering/Dialect/Ring/IR/RingDialect.cpp.inc"
#include "tilering/Dialect/Ring/IR/RingEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "tilering/Dialect/Ring/IR/RingTypes.cpp.inc"

void RingDialect::initialize() {
  addTypes<CursorType, RingType>();
  addOperations<
#define GET_OP_LIST
#include "tilering/Dialect/Ring/IR/RingOps.cpp.inc"
      >();
  addInterface<VersionedBytecode>(/*current=*/1);
}

Operation *RingDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

LogicalResult CursorType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 int64_t count) {
  return tma::verifyStageCount(emitError, count);
}

LogicalResult RingType::verify(function_ref<InFlightDiagnostic()> emitError,
                               int64_t count, ArrayRef<Type> fields, Consumers,
                               Scope) {
  if (fields.empty() || !llvm::all_of(fields, llvm::IsaPred<tma::ViewType>))
    return emitError() << "a stage of a ring must hold one or more tiles";
  return tma::verifyStageCount(emitError, count);
}
