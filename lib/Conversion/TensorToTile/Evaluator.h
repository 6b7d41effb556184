//===- Evaluator.h - Tiles of tensors, on demand ----------------*- C++ -*-===//
//
// A tile of a result asks for tiles of its operands, and so on up to the loads.
// Each is computed once, outside all the loops that it does not depend on. So
// the maximum of a softmax, which every tile of a row asks for, is found first.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_CONVERSION_TENSORTOTILE_EVALUATOR_H
#define TILERING_LIB_CONVERSION_TENSORTOTILE_EVALUATOR_H

#include "TensorToTile/Structured.h"
#include "TensorToTile/Tiles.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

#include <map>

namespace tilering::fusion {

/// Emits the code of a `tile.fusion` on memrefs.
class Evaluator {
public:
  Evaluator(mlir::OpBuilder &builder, tile::FusionOp fusion)
      : b(fusion.getLoc(), builder), fusion(fusion) {}

  /// Emits an error for an op of the body that has no form on tiles.
  mlir::LogicalResult run();

private:
  using Tiles = llvm::SmallVector<Tile, 1>;
  using Step = llvm::function_ref<Tiles(llvm::ArrayRef<Tile>)>;

  /// The code at one depth of the loops that are being emitted.
  struct Level {
    /// The loop of the next level.
    mlir::Operation *inner = nullptr;
    /// What has been computed here, by its tensor and its place.
    std::map<llvm::SmallVector<intptr_t>, Tile> tiles;
  };

  /// The body of a structured op, at one place of its loops.
  struct Body {
    mlir::linalg::LinalgOp op;
    Place loops;
    llvm::DenseMap<mlir::Value, Tile> tiles;
  };

  // Evaluator.cpp: loops, and the ops that only move elements.
  Tile refuse(mlir::Value value, const llvm::Twine &reason);
  void enter(mlir::Block &block);
  mlir::Value emitCount(unsigned axis);
  Tiles emitLoop(llvm::ArrayRef<mlir::Value> bounds, llvm::ArrayRef<Tile> inits,
                 llvm::function_ref<Tiles(mlir::Value, llvm::ArrayRef<Tile>)>);
  Tiles forEachTile(llvm::ArrayRef<unsigned> axes, llvm::ArrayRef<Tile> inits,
                    Step step);
  mlir::Value emitSize(mlir::Value tensor, int64_t dim);
  void remember(mlir::Value tensor, const Place &place, const Tile &tile);
  Tile evaluate(mlir::Value tensor, const Place &place);
  Tile compute(mlir::Value tensor, const Place &place);
  Tile compute(mlir::tensor::PadOp pad, const Place &place);
  Tile compute(mlir::tensor::ExpandShapeOp expand, const Place &place);
  Tile compute(mlir::tensor::CollapseShapeOp collapse, const Place &place);
  Tile compute(mlir::scf::ForOp loop, const Place &place);

  // EvaluateStructured.cpp
  Tiles compute(mlir::linalg::LinalgOp op, const Place &place);
  Tile emitExpression(mlir::AffineExpr expr,
                      llvm::function_ref<Tile(mlir::AffineExpr)> getVariable);
  Tile evaluateOperand(const Body &body, mlir::OpOperand &operand);
  Tile evaluateElement(Body &body, mlir::Value element);
  Tiles evaluateYielded(Body &body);
  llvm::SmallVector<unsigned> addReducedAxes(Body &body,
                                             std::optional<unsigned> tiled);
  Tile emitProduct(Body body, const Product &product);
  Tile emitReduction(Body body, mlir::Value term, mlir::Operation *combiner);
  Tiles emitRecurrence(Body body);

  TileBuilder b;
  tile::FusionOp fusion;
  /// The kernel's value for each scalar, and for each tensor that is in memory.
  mlir::IRMapping values;
  llvm::SmallVector<Level, 4> levels;
  llvm::DenseMap<mlir::Block *, unsigned> levelsOfBlocks;
  bool hasFailed = false;
};

} // namespace tilering::fusion

#endif // TILERING_LIB_CONVERSION_TENSORTOTILE_EVALUATOR_H
