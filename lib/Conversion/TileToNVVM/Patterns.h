//===- Patterns.h - Lowering tile ops for one thread ------------*- C++ -*-===//
//
// A lowering is a function. It gets each tensor operand as one scalar for each
// register, and returns the same for each result.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_CONVERSION_TILETONVVM_PATTERNS_H
#define TILERING_LIB_CONVERSION_TILETONVVM_PATTERNS_H

#include "Common/Threads.h"
#include "mlir/Transforms/DialectConversion.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering {

using tile::getLayoutOf;

template <typename OpT>
using Registers = typename mlir::OpConversionPattern<OpT>::OneToNOpAdaptor;
using Results = llvm::SmallVector<llvm::SmallVector<mlir::Value>>;

/// Builds the code that takes the place of one op.
class ThreadBuilder : public mlir::ImplicitLocOpBuilder {
public:
  ThreadBuilder(mlir::Operation *op, mlir::OpBuilder &builder,
                ThreadPlaces &places)
      : ImplicitLocOpBuilder(op->getLoc(), builder), op(op), places(places) {}

  ThreadPlace getPlace() { return places.get(*this, op); }

private:
  mlir::Operation *op;
  ThreadPlaces &places;
};

/// Makes conversion patterns of lowerings.
class Lowerings {
public:
  Lowerings(const mlir::TypeConverter &converter,
            mlir::RewritePatternSet &patterns)
      : converter(converter), patterns(patterns) {}

  template <typename OpT>
  using Lowering = Results (*)(ThreadBuilder &, OpT, Registers<OpT>);
  /// Returns what is wrong with an op that earlier passes did not make.
  template <typename OpT>
  using Precondition = std::optional<llvm::StringRef> (*)(OpT);

  template <typename OpT>
  Lowerings &add(Lowering<OpT> lower,
                 std::type_identity_t<Precondition<OpT>> findFault = nullptr) {
    patterns.add<Pattern<OpT>>(converter, patterns.getContext(), lower,
                               findFault, places);
    return *this;
  }

private:
  template <typename OpT>
  struct Pattern : mlir::OpConversionPattern<OpT> {
    Pattern(const mlir::TypeConverter &converter, mlir::MLIRContext *context,
            Lowering<OpT> lower, Precondition<OpT> findFault,
            std::shared_ptr<ThreadPlaces> places)
        : mlir::OpConversionPattern<OpT>(converter, context), lower(lower),
          findFault(findFault), places(std::move(places)) {}

    mlir::LogicalResult
    matchAndRewrite(OpT op, Registers<OpT> operands,
                    mlir::ConversionPatternRewriter &rewriter) const override {
      if (auto fault = findFault ? findFault(op) : std::nullopt)
        return op.emitOpError("cannot be lowered: ") << *fault;
      ThreadBuilder builder(op, rewriter, *places);
      rewriter.replaceOpWithMultiple(op, lower(builder, op, operands));
      return mlir::success();
    }

    Lowering<OpT> lower;
    Precondition<OpT> findFault;
    std::shared_ptr<ThreadPlaces> places;
  };

  const mlir::TypeConverter &converter;
  mlir::RewritePatternSet &patterns;
  std::shared_ptr<ThreadPlaces> places = std::make_shared<ThreadPlaces>();
};

/// The precondition of an op that may need a buffer.
std::optional<llvm::StringRef> findScratchFault(tile::ScratchOpInterface op);
template <typename OpT>
std::optional<llvm::StringRef> lacksScratch(OpT op) {
  return findScratchFault(op);
}

void addCombineLowerings(Lowerings &lowerings);
void addCopyLowerings(Lowerings &lowerings);
void addElementLowerings(Lowerings &lowerings);
void addJoinLowerings(Lowerings &lowerings);
void addMmaLowerings(Lowerings &lowerings);
void addMovementLowerings(Lowerings &lowerings);
void addRoundedLowerings(Lowerings &lowerings);
void addSharedMemoryLowerings(Lowerings &lowerings);
void addViewLowerings(Lowerings &lowerings);

} // namespace tilering

#endif // TILERING_LIB_CONVERSION_TILETONVVM_PATTERNS_H
