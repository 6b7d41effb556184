//===- Translator.h - From Tile IR to the tile dialect ----------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_TILEIR_TRANSLATOR_H
#define TILERING_LIB_TARGET_TILEIR_TRANSLATOR_H

#include "Parameters.h"
#include "Shapes.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::importer {

using tileir::Key;
using tileir::Opcode;
using SourceOp = tileir::Op;
using SourceType = tileir::Type;
using SourceValue = const tileir::Value *;
using Values = llvm::SmallVector<mlir::Value>;

/// What stands for a value of Tile IR. For pointers, `value` has their
/// positions, as `i64`, in the vector `memory` that spans an argument. For any
/// view it is the memref.
struct Translation {
  mlir::Value value, memory = {};
};

/// Translates one kernel. The ops are well typed, so only `refuse` can fail.
class Translator : private mlir::OpBuilder::Listener {
public:
  /// `file` names the places of ops that have no debug information.
  Translator(const tileir::Kernel &source, mlir::StringAttr file);

  mlir::OwningOpRef<tile::KernelOp> translate(size_t &opBudget);

private:
  // Translator.cpp
  void notifyOperationInserted(mlir::Operation *,
                               mlir::OpBuilder::InsertPoint) override {
    ++numOps;
  }
  mlir::Location locate(const tileir::Place *place, size_t offset);
  void refuse(const SourceOp &op, const llvm::Twine &reason);
  void checkCoverage(const tileir::Block &block);
  mlir::Type convertNumber(const SourceType &number);
  /// The same, for elements in memory, where an `i1` takes a byte.
  mlir::Type convertStored(const SourceType &number);
  mlir::Type convertTile(const SourceType &tile);
  mlir::Value get(SourceValue value) { return values.at(value).value; }
  /// Returns a size, a stride or the number of a tile as an `index`.
  mlir::Value getIndex(SourceValue value);
  void bind(const SourceOp &op, Translation translation) {
    values[op.results.front()] = translation;
  }
  void keepHints(mlir::Operation *op, const tileir::Attribute *hints);
  void translateOp(const SourceOp &op);
  void translateFact(const SourceOp &op);
  void translatePrint(const SourceOp &op);

  // Arrays.cpp
  void addArguments(mlir::Block &body);
  mlir::Value addArray(mlir::Block &body, SourceValue pointer,
                       const tileir::ArrayParameter &array);
  void bindExtents(const tileir::Extents &extents, mlir::ValueRange sizes,
                   mlir::ValueRange strides);
  void checkExtents(mlir::BlockArgument array, const tileir::Extents &extents,
                    mlir::ValueRange sizes, mlir::ValueRange strides,
                    mlir::Value hasElements);
  void bindArray(SourceValue pointer, const tileir::ArrayParameter &array);
  /// Returns the argument that `pointer` is, if it has these extents.
  mlir::Value findArgument(SourceValue pointer, const tileir::Extents &extents);
  mlir::Value findSlice(const SourceOp &view,
                        llvm::ArrayRef<mlir::OpFoldResult> sizes);
  mlir::Value translateTensorView(const SourceOp &op);

  // Arithmetic.cpp
  mlir::Value translateElementwise(const SourceOp &op);
  mlir::Value translateConstant(const SourceOp &op);
  mlir::Value translateProduct(const SourceOp &op);

  // Rearrangements.cpp
  Translation translateRearrangement(const SourceOp &op);
  mlir::Value translateInsert(const SourceOp &op);
  mlir::Value translateBytes(const SourceOp &op);

  // Accesses.cpp
  /// An array, an index into each of its dimensions, and maybe a mask.
  struct Places {
    mlir::Value array;
    Values indices;
    mlir::Value mask = {};
  };
  Places getTile(const SourceOp &op, SourceValue view);
  Places getElementsOfView(const SourceOp &op, SourceValue view);
  Places getElementsOfPointers(const SourceOp &op);
  mlir::Value emitPartition(mlir::Value array, const SourceType &view);
  mlir::Value emitOrdered(const SourceOp &op, mlir::Operation *access);
  mlir::Value emitAtomic(const SourceOp &op, const Places &places,
                         mlir::Value value, mlir::Type type);
  mlir::Value emitWeakAccess(const SourceOp &op, Places places,
                             mlir::Value value, mlir::Type type);
  mlir::Value emitCopy(const SourceOp &op, SourceValue view, mlir::Value tile);
  void translateAccess(const SourceOp &op);
  void translateShapeQuery(const SourceOp &op);

  // Control.cpp
  using Ops = llvm::ArrayRef<const SourceOp *>;
  /// Emits what follows a way out of a block, and returns what to yield.
  using Sequel = llvm::function_ref<Values(mlir::ValueRange)>;
  Values flatten(llvm::ArrayRef<SourceValue> sources);
  void bindAll(llvm::ArrayRef<SourceValue> sources, mlir::ValueRange parts);
  Values emitPlaceholders(llvm::ArrayRef<SourceValue> sources);
  mlir::ValueRange emitIf(mlir::Value condition,
                          llvm::function_ref<Values()> then,
                          llvm::function_ref<Values()> otherwise);
  Values emitOutcome(const SourceOp *exit);
  Values translateOps(Ops ops, Sequel afterYield, Sequel afterExit);
  Values translateIf(const SourceOp &op, Sequel rest, Sequel afterExit);
  mlir::ValueRange translateLoop(const SourceOp &op);
  void translateFor(const SourceOp &op);
  void translateCombination(const SourceOp &op);

  const tileir::Kernel &source;
  mlir::StringAttr file;
  mlir::ImplicitLocOpBuilder b;
  size_t numOps = 0, maxOps = 0;
  bool hasFailed = false;

  std::vector<std::optional<tileir::ArrayParameter>> arrays;
  llvm::DenseMap<SourceValue, mlir::Value> arguments;
  /// For a parameter that is a size or a stride, what the launch knows as that.
  llvm::DenseMap<SourceValue, mlir::Value> checkedExtents;
  llvm::DenseMap<SourceValue, Translation> values;
  llvm::DenseMap<const tileir::Place *, mlir::LocationAttr> locations;
  /// The innermost loop around the op being translated, and the regions.
  const SourceOp *loop = nullptr;
  unsigned depth = 0;
};

} // namespace tilering::importer

#endif // TILERING_LIB_TARGET_TILEIR_TRANSLATOR_H
