//===- Dialects.cpp - Builds IR of the dialects from C --------------------===//

#include "tilering-c/Dialects.h"

#include "mlir/CAPI/IR.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "tilering/Dialect/Ring/IR/Ring.h"
#include "tilering/Pipelines/Pipelines.h"
#include "tilering/Target/Target.h"

using namespace mlir;
using namespace tilering;

template <typename T, typename... Parameters>
static MlirType getChecked(MlirLocation loc, Parameters... parameters) {
  auto emitErrorAtLoc = [&] { return emitError(unwrap(loc)); };
  return wrap(T::getChecked(function_ref<InFlightDiagnostic()>(emitErrorAtLoc),
                            unwrap(loc).getContext(), parameters...));
}

void tileRingRegisterDialects(MlirDialectRegistry registry) {
  registerDialects(*unwrap(registry));
  registerTranslations(*unwrap(registry));
}

void tileRingRegisterPasses() { registerPasses(); }

void tileRingContextLoadDialects(MlirContext context) {
  DialectRegistry registry;
  tileRingRegisterDialects(wrap(&registry));
  unwrap(context)->appendDialectRegistry(registry);
  for (StringRef name : registry.getDialectNames())
    unwrap(context)->getOrLoadDialect(name);
}

MlirType tileRingPartitionTypeGetChecked(MlirLocation loc, intptr_t rank,
                                         const int64_t *tileShape,
                                         MlirType array) {
  if (auto memref = dyn_cast<MemRefType>(unwrap(array)))
    return getChecked<tile::PartitionType>(loc, ArrayRef(tileShape, rank),
                                           memref);
  emitError(unwrap(loc)) << "a partition must be of a memref, but is of "
                         << unwrap(array);
  return {};
}

MlirType tileRingRingTypeGetChecked(MlirLocation loc, int64_t count,
                                    intptr_t numFields, const MlirType *fields,
                                    bool takesTurns) {
  SmallVector<Type> storage;
  return getChecked<ring::RingType>(
      loc, count, unwrapList(numFields, fields, storage),
      takesTurns ? ring::Consumers::Turns : ring::Consumers::All,
      ring::Scope::Block);
}

MlirType tileRingCursorTypeGetChecked(MlirLocation loc, int64_t count) {
  return getChecked<ring::CursorType>(loc, count);
}

MlirType tileRingViewTypeGetChecked(MlirLocation loc, intptr_t rank,
                                    const int64_t *shape, MlirType element) {
  return getChecked<tma::ViewType>(loc, ArrayRef(shape, rank), unwrap(element),
                                   /*order=*/ArrayRef<int64_t>(),
                                   /*swizzle=*/int64_t{0});
}

MlirType tileRingMBarrierTypeGet(MlirContext context) {
  return wrap(tma::MBarrierType::get(unwrap(context)));
}

MlirType tileRingStagesTypeGetChecked(MlirLocation loc, int64_t count,
                                      intptr_t numFields,
                                      const MlirType *fields) {
  SmallVector<Type> storage;
  return getChecked<tma::StagesType>(loc, count,
                                     unwrapList(numFields, fields, storage));
}

MlirType tileRingClusterTypeGetChecked(MlirLocation loc, MlirType pointer) {
  auto emitErrorAtLoc = [&] { return emitError(unwrap(loc)); };
  return wrap(tma::ClusterType::getChecked(
      function_ref<InFlightDiagnostic()>(emitErrorAtLoc), unwrap(pointer)));
}

MlirType tileRingMapTypeGetChecked(
    MlirLocation loc, MlirType view, intptr_t numBatchDims,
    const int64_t *batchDims, intptr_t spatialRank, const int64_t *lowerCorner,
    const int64_t *upperCorner, intptr_t numSteps, const int64_t *steps,
    bool padsWithNaN, bool isUnsigned, int64_t promotionBytes) {
  auto emitErrorAtLoc = [&] { return emitError(unwrap(loc)); };
  auto tile = dyn_cast<tma::ViewType>(unwrap(view));
  if (!tile) {
    emitErrorAtLoc() << "a map must be of a view, but is of " << unwrap(view);
    return {};
  }
  tma::MapOptions options{.padsWithNaN = padsWithNaN,
                          .isUnsigned = isUnsigned,
                          .promotionBytes = promotionBytes};
  options.batch.assign(batchDims, batchDims + numBatchDims);
  options.lowerCorner.assign(lowerCorner, lowerCorner + spatialRank);
  options.upperCorner.assign(upperCorner, upperCorner + spatialRank);
  options.steps.assign(steps, steps + numSteps);
  return wrap(tma::MapType::getChecked(
      function_ref<InFlightDiagnostic()>(emitErrorAtLoc), tile,
      std::as_const(options)));
}

MlirAttribute tileRingFastMathAttrGetChecked(MlirLocation loc, uint32_t flags) {
  if (std::optional known = arith::symbolizeFastMathFlags(flags))
    return wrap(
        arith::FastMathFlagsAttr::get(unwrap(loc).getContext(), *known));
  emitError(unwrap(loc)) << "unknown fast-math flags " << flags;
  return {};
}

MlirAttribute tileRingGridAxisAttrGetChecked(MlirLocation loc, uint32_t axis) {
  if (std::optional known = gpu::symbolizeDimension(axis))
    return wrap(gpu::DimensionAttr::get(unwrap(loc).getContext(), *known));
  emitError(unwrap(loc)) << "an axis of the grid must be 0, 1 or 2, but is "
                         << axis;
  return {};
}
