//===- Patterns.h - Patterns that spread tiles over threads -----*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_PATTERNS_H
#define TILERING_LIB_CONVERSION_TILETONVVM_PATTERNS_H

#include "Common/Threads.h"
#include "mlir/Transforms/DialectConversion.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

/// A pattern whose tensor operands arrive as one scalar for each register.
template <typename OpT>
struct ThreadPattern : mlir::OpConversionPattern<OpT> {
  ThreadPattern(const mlir::TypeConverter &converter,
                mlir::MLIRContext *context, ThreadPlaces &places)
      : mlir::OpConversionPattern<OpT>(converter, context), places(places) {}

  ThreadPlaces &places;
};

void populateMemoryPatterns(const mlir::TypeConverter &converter,
                            mlir::RewritePatternSet &patterns,
                            ThreadPlaces &places);
void populateMmaPatterns(const mlir::TypeConverter &converter,
                         mlir::RewritePatternSet &patterns,
                         ThreadPlaces &places);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_PATTERNS_H
