//===- Traits.h - Traits of the tma dialect ---------------------*- C++ -*-===//

#ifndef TILERING_DIALECT_TMA_IR_TRAITS_H
#define TILERING_DIALECT_TMA_IR_TRAITS_H

#include "mlir/IR/OpDefinition.h"

namespace tilering::tma {

/// Marks a type whose values stand for shared memory.
template <typename ConcreteType>
class InSharedMemory
    : public mlir::TypeTrait::TraitBase<ConcreteType, InSharedMemory> {};

/// Emits an error if all the threads of a kernel's body or a role run `op`.
mlir::LogicalResult verifyRunsInOneThread(mlir::Operation *op);

template <typename ConcreteOp>
class IssuedByOneThread
    : public mlir::OpTrait::TraitBase<ConcreteOp, IssuedByOneThread> {
public:
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifyRunsInOneThread(op);
  }
};

} // namespace tilering::tma

#endif // TILERING_DIALECT_TMA_IR_TRAITS_H
