//===- Dialects.h - Builds IR of the dialects from C --------------*- C -*-===//
//
// MLIR's own C API builds ops, blocks, and builtin types and attributes. This
// adds what it lacks. A function that takes a location checks its parameters:
// it reports a fault there, as a diagnostic, and returns null.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_C_DIALECTS_H
#define TILERING_C_DIALECTS_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Adds every dialect that the input may use, with its translation to LLVM IR.
MLIR_CAPI_EXPORTED void tileRingRegisterDialects(MlirDialectRegistry registry);

/// Lets `mlirParsePassPipeline` find the passes and the pipelines.
MLIR_CAPI_EXPORTED void tileRingRegisterPasses(void);

/// Registers those dialects, and loads them.
/// The other functions of the compiler need a context that has been through
/// this.
MLIR_CAPI_EXPORTED void tileRingContextLoadDialects(MlirContext context);

/// `!tile.partition`. `array` is a memref.
MLIR_CAPI_EXPORTED MlirType tileRingPartitionTypeGetChecked(
    MlirLocation loc, intptr_t rank, const int64_t *tileShape, MlirType array);

/// `!ring.ring`. The fields are views.
MLIR_CAPI_EXPORTED MlirType tileRingRingTypeGetChecked(MlirLocation loc,
                                                       int64_t count,
                                                       intptr_t numFields,
                                                       const MlirType *fields,
                                                       bool takesTurns);

/// `!ring.cursor`.
MLIR_CAPI_EXPORTED MlirType tileRingCursorTypeGetChecked(MlirLocation loc,
                                                         int64_t count);

/// `!tma.view`, whose layout the compiler chooses.
MLIR_CAPI_EXPORTED MlirType tileRingViewTypeGetChecked(MlirLocation loc,
                                                       intptr_t rank,
                                                       const int64_t *shape,
                                                       MlirType element);

/// `!tma.mbarrier`.
MLIR_CAPI_EXPORTED MlirType tileRingMBarrierTypeGet(MlirContext context);

/// `!tma.stages`. The fields are views and mbarriers.
MLIR_CAPI_EXPORTED MlirType
tileRingStagesTypeGetChecked(MlirLocation loc, int64_t count,
                             intptr_t numFields, const MlirType *fields);

/// `!tma.cluster`. `pointer` is a `!tma.ptr`, a view or an mbarrier.
MLIR_CAPI_EXPORTED MlirType tileRingClusterTypeGetChecked(MlirLocation loc,
                                                          MlirType pointer);

/// `!tma.map`. It is for im2col if it has corners, and no steps mean steps of
/// 1.
MLIR_CAPI_EXPORTED MlirType tileRingMapTypeGetChecked(
    MlirLocation loc, MlirType view, intptr_t numBatchDims,
    const int64_t *batchDims, intptr_t spatialRank, const int64_t *lowerCorner,
    const int64_t *upperCorner, intptr_t numSteps, const int64_t *steps,
    bool padsWithNaN, bool isUnsigned, int64_t promotionBytes);

/// `#arith.fastmath`, from the bits of `arith::FastMathFlags`.
MLIR_CAPI_EXPORTED MlirAttribute
tileRingFastMathAttrGetChecked(MlirLocation loc, uint32_t flags);

/// `#gpu<dim>`, with 0 for x.
MLIR_CAPI_EXPORTED MlirAttribute
tileRingGridAxisAttrGetChecked(MlirLocation loc, uint32_t axis);

#ifdef __cplusplus
}
#endif

#endif // TILERING_C_DIALECTS_H
