//===- Baton.h - The turns at a relayed ring --------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_RINGTOTMA_BATON_H
#define TILERING_LIB_CONVERSION_RINGTOTMA_BATON_H

#include "tilering/Analysis/RingUses.h"

namespace tilering {

/// Each instance has an mbarrier, and a word for the cursor that it is handed.
/// A turn is two phases of the mbarrier: the instance before completes the
/// first, and this one the second. So no instance needs to count its turns.
class Baton {
public:
  /// Allocates the baton of `ring`, and gives it to instance 0.
  Baton(ring::CreateOp ring, int64_t instances);

  /// This needs cursors that are not split yet.
  void lower(ring::TakeOp take) const;
  /// And this needs their parts.
  void lower(ring::PassOp pass) const;

private:
  mlir::Value emitMBarrier(mlir::ImplicitLocOpBuilder &b, mlir::Operation *user,
                           mlir::Value instance) const;
  mlir::Value emitWord(mlir::ImplicitLocOpBuilder &b, mlir::Operation *user,
                       mlir::Value instance) const;

  int64_t instances;
  mlir::Value mbarriers, words;
};

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_RINGTOTMA_BATON_H
