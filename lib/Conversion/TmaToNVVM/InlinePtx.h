//===- InlinePtx.h - Copies that NVVM cannot say ----------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TMATONVVM_INLINEPTX_H
#define TILERING_LIB_CONVERSION_TMATONVVM_INLINEPTX_H

#include "mlir/IR/Builders.h"
#include "tilering/Dialect/Tma/IR/Tma.h"

namespace tilering::tma {

/// Returns the cache policy that applies `eviction` to every access.
mlir::Value emitCachePolicy(mlir::ImplicitLocOpBuilder &b, Eviction eviction);

/// Returns `pointer`, through a statement that LLVM cannot see through.
mlir::Value emitOpaqueCopy(mlir::ImplicitLocOpBuilder &b, mlir::Value pointer);

/// Returns PTX's name for `kind`, which leaves the sign to the type.
llvm::StringRef getReductionName(Reduction kind);

/// Plain copies that combine elements of type `element`. `policy` may be null.
void emitReducingStore(mlir::ImplicitLocOpBuilder &b, Reduction kind,
                       mlir::Type element, mlir::Value global,
                       mlir::Value source, mlir::Value bytes,
                       mlir::Value policy);
void emitReducingSend(mlir::ImplicitLocOpBuilder &b, Reduction kind,
                      mlir::Type element, mlir::Value destination,
                      mlir::Value source, mlir::Value bytes,
                      mlir::Value mbarrier);

} // namespace tilering::tma

#endif // TILERING_LIB_CONVERSION_TMATONVVM_INLINEPTX_H
