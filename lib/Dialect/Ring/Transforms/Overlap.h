//===- Overlap.h - The parts of --ring-overlap ------------------*- C++ -*-===//

#ifndef TILERING_LIB_DIALECT_RING_TRANSFORMS_OVERLAP_H
#define TILERING_LIB_DIALECT_RING_TRANSFORMS_OVERLAP_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "tilering/Dialect/Ring/IR/Ring.h"

namespace tilering::ring {

// Each of these leaves alone what does not have its form.

/// Leaves the one product that reads the stage of `wait` in flight.
void overlapAccumulation(CreateOp ring, WaitOp wait);

/// Runs the second of two chained products during the next step's vector work.
void overlapChain(mlir::scf::ForOp loop);

/// Loads the fragments of a `warp` product a slice before they are used.
void overlapFragments(tile::MmaOp mma);

/// Lets the stores that loops make by TMA finish while the loops go on.
void overlapStores(tile::KernelOp kernel);

/// Makes a branch that takes the place of `loop`, and whose empty first side
/// runs if `loop` has a step. The rewriter is left there, and `loop` unused.
///
/// The last wait for products must be on that side: where paths with and
/// without a product in flight meet, ptxas serializes all the products.
mlir::scf::IfOp branchOnSteps(mlir::RewriterBase &rewriter,
                              mlir::scf::ForOp loop);

} // namespace tilering::ring

#endif // TILERING_LIB_DIALECT_RING_TRANSFORMS_OVERLAP_H
