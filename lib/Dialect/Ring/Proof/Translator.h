//===- Translator.h - Values as terms ---------------------------*- C++ -*-===//
//
// A number is its value, a cursor the number of its stage, and a pointer into
// shared memory a `Stage` or a `Buffer` atom plus a distance. Anything else is
// an opaque function, which is still equal in two roles that compute it alike.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_DIALECT_RING_PROOF_TRANSLATOR_H
#define TILERING_LIB_DIALECT_RING_PROOF_TRANSLATOR_H

#include "Survey.h"
#include "Term.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilering::proof {

/// Translates the values of one actor, in terms of the variables that they are
/// bound to.
class Translator {
public:
  /// Translates the kernel's arguments, and all that the roles capture.
  Translator(Survey &survey, Algebra &algebra);
  /// `getVariable` sees each value that control flow passes on, and returns
  /// null if the program does not follow that.
  Translator(Translator &outer, unsigned actor,
             std::function<Term(mlir::Value)> getVariable);

  Term translate(mlir::Value value);

  void bind(mlir::Value value, Term term) { terms[value] = term; }
  /// Says that the proof runs `loop`, which has made `steps` steps.
  void bindSteps(mlir::Operation *loop, Term steps) { clocks[loop] = steps; }
  /// Says that `reader` has run after so many `writes` to its buffers.
  void bindWrites(mlir::Operation *reader, Term writes) {
    clocks[reader] = writes;
  }

  /// Returns how many steps `loop` makes if that is positive.
  Term countSteps(mlir::scf::ForOp loop);
  Term getBlockIndex(mlir::gpu::Dimension dim);
  Term getGridSize(mlir::gpu::Dimension dim);

private:
  Term compute(mlir::Value value);
  Term computeArgument(mlir::BlockArgument argument);
  Term computeResult(mlir::OpResult result);
  Term computeKnownOp(mlir::OpResult result);
  Term computePointer(mlir::OpResult result);
  Term computeRead(mlir::OpResult result, llvm::ArrayRef<Touch> touches);
  Term computeRecurrence(mlir::OpResult result);
  Term getSize(mlir::Value array, int64_t dim);
  void learn(tile::SameSizeOp op);
  void learn(tile::AssumeOp op);

  Term getInput(const llvm::Twine &name, llvm::ArrayRef<Term> operands,
                const Interval &range);
  llvm::SmallVector<Term> translateOperands(mlir::Operation *op);
  Term apply(Atom::Kind kind, mlir::OpResult result,
             llvm::ArrayRef<Term> operands);
  /// Returns a term that is equal to no other value, nor to this one in another
  /// step of a loop.
  Term getUnique(mlir::Value value);

  Survey &survey;
  Algebra &algebra;
  Translator *outer = nullptr;
  std::function<Term(mlir::Value)> getVariable;
  int64_t instance = 0;
  bool isInRole = false;
  llvm::DenseMap<mlir::Value, Term> terms;
  llvm::DenseMap<mlir::Operation *, Term> clocks;
  /// What the launch has checked some inputs to be equal to.
  llvm::DenseMap<const Atom *, Term> equalities;
  unsigned nesting = 0;
};

} // namespace tilering::proof

#endif // TILERING_LIB_DIALECT_RING_PROOF_TRANSLATOR_H
