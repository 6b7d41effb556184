//===- LaunchProgram.h - Kernel values on the host --------------*- C++ -*-===//

#ifndef TILERING_ANALYSIS_LAUNCHPROGRAM_H
#define TILERING_ANALYSIS_LAUNCHPROGRAM_H

#include "tilering/Dialect/Tile/IR/Tile.h"
#include "tilering/Runtime/Bundle.h"

namespace tilering {

/// Translates values of a kernel into steps of a variant's launch.
class LaunchProgram {
public:
  explicit LaunchProgram(Variant &variant) : variant(variant) {}

  /// Appends `step` and returns its position.
  unsigned add(const Step &step);
  unsigned addConstant(int64_t value);

  /// Returns the step that computes `value`, or emits an error on `user`.
  mlir::FailureOr<unsigned> translate(mlir::Value value, mlir::Operation *user);

  /// Makes the launch check what an op requires.
  mlir::LogicalResult addAssumption(tile::AssumeOp assume);
  mlir::LogicalResult addAssumption(tile::SameSizeOp op);

  /// Returns true if a launch can check `assume`.
  static bool canCheck(tile::AssumeOp assume);
  /// The same for a value of the kernel's own body.
  static bool canCompute(mlir::Value value);
  /// Returns true if computing `value` also refuses no scalar for its sign.
  static bool canAlwaysCompute(mlir::Value value);

private:
  /// Translates `value`, or returns the op that the launch cannot compute.
  mlir::Operation *findObstacle(mlir::Value value);
  std::optional<unsigned> addSize(mlir::Value array, unsigned dim);
  std::optional<unsigned> translateOp(mlir::Operation *op);
  /// The launch's arithmetic is signed, so it stands for unsigned arithmetic
  /// only while the operands of `op` are not negative.
  void requireNonNegativeOperands(mlir::Operation *op);

  Variant &variant;
  llvm::DenseMap<mlir::Value, unsigned> steps;
};

/// Returns " at gemm.mlir:12:7", or nothing if `loc` names no file.
std::string describePlace(mlir::Location loc);

} // namespace tilering

#endif // TILERING_ANALYSIS_LAUNCHPROGRAM_H
