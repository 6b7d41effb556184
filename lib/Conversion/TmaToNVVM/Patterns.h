//===- Patterns.h - The lowerings of the tma ops ----------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_TMATONVVM_PATTERNS_H
#define TILERING_LIB_CONVERSION_TMATONVVM_PATTERNS_H

#include "Common/Threads.h"
#include "TmaToNVVM/Types.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tilering/Dialect/Tma/IR/Tma.h"

namespace tilering::tma {

/// Declares the variables that hold shared memory, in the modules that use it.
class SharedVariables {
public:
  /// Returns the variable that the allocation `op` is in.
  mlir::LLVM::GlobalOp declareFor(mlir::Operation *op);

private:
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Operation *, mlir::LLVM::GlobalOp> dynamicMemories;
};

/// What the lowerings of one module share.
struct LoweringState {
  explicit LoweringState(mlir::MLIRContext *context) : converter(context) {}

  TmaTypeConverter converter;
  ThreadPlaces places;
  SharedVariables variables;
  /// The address of each variable, within each kernel or role.
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Operation *>, mlir::Value>
      addresses;
  /// The stores whose `tma.store_group` is lowered already.
  llvm::DenseSet<mlir::Operation *> groupedStores;
};

/// Builds the replacement of one op.
class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  Emitter(mlir::Operation *op, mlir::ConversionPatternRewriter &rewriter,
          LoweringState &state)
      : ImplicitLocOpBuilder(op->getLoc(), rewriter), rewriter(rewriter),
        state(state) {}

  mlir::Type convert(mlir::Type type) const {
    return state.converter.convertType(type);
  }

  /// Returns an `index` as an `i32`, which spans all shared memory.
  mlir::Value narrow(mlir::Value index);

  mlir::Value addBytes(mlir::Value pointer, int64_t bytes);

  mlir::ConversionPatternRewriter &rewriter;
  LoweringState &state;
};

using Values = llvm::SmallVector<mlir::Value>;

/// Makes a pattern of each function that returns the replacement of an op.
class Lowerings {
public:
  Lowerings(mlir::RewritePatternSet &patterns,
            std::shared_ptr<LoweringState> state)
      : patterns(patterns), state(std::move(state)) {}

  template <typename OpT>
  using Function = Values (*)(Emitter &, OpT, typename OpT::Adaptor);

  template <typename OpT>
  Lowerings &add(Function<OpT> function) {
    patterns.add<Pattern<OpT>>(patterns.getContext(), state, function);
    return *this;
  }

private:
  template <typename OpT>
  struct Pattern : mlir::OpConversionPattern<OpT> {
    Pattern(mlir::MLIRContext *context,
            const std::shared_ptr<LoweringState> &state, Function<OpT> function)
        : mlir::OpConversionPattern<OpT>(state->converter, context),
          state(state), function(function) {}

    mlir::LogicalResult
    matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                    mlir::ConversionPatternRewriter &rewriter) const override {
      Emitter b(op, rewriter, *state);
      rewriter.replaceOp(op, function(b, op, adaptor));
      return mlir::success();
    }

    std::shared_ptr<LoweringState> state;
    Function<OpT> function;
  };

  mlir::RewritePatternSet &patterns;
  std::shared_ptr<LoweringState> state;
};

void addBarrierLowerings(Lowerings &lowerings);
void addCopyLowerings(Lowerings &lowerings);
void addPointerLowerings(Lowerings &lowerings);

} // namespace tilering::tma

#endif // TILERING_LIB_CONVERSION_TMATONVVM_PATTERNS_H
