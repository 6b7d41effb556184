//===- RuntimeBuilder.h - Calls of the C API --------------------*- C++ -*-===//

#ifndef TILERING_LIB_CONVERSION_HOSTTOLLVM_RUNTIMEBUILDER_H
#define TILERING_LIB_CONVERSION_HOSTTOLLVM_RUNTIMEBUILDER_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tilering::host {

/// The fields of a `TileRingArgument`.
enum ArgumentField : uint8_t { TypeCode, Rank, Data, Sizes, Strides };

mlir::LLVM::LLVMStructType getArgumentType(mlir::MLIRContext *context);

/// Adds a private constant to the module of `symbols`.
mlir::LLVM::GlobalOp addBytes(mlir::SymbolTable &symbols, mlir::Location loc,
                              llvm::StringRef name, llvm::StringRef bytes);

/// Builds the code that takes the place of one op of a host function.
class RuntimeBuilder : public mlir::ImplicitLocOpBuilder {
public:
  RuntimeBuilder(mlir::Operation *op, mlir::RewriterBase &rewriter,
                 const mlir::LLVMTypeConverter &converter,
                 mlir::SymbolTableCollection &symbols);

  mlir::Type getPointerType() { return getType<mlir::LLVM::LLVMPointerType>(); }
  mlir::Value emitI64(int64_t value);
  mlir::Value emitString(llvm::StringRef text);

  /// Returns the address of a copy of `values`, of one type, on the stack.
  mlir::Value emitArray(mlir::ValueRange values);
  /// Returns a `TileRingArgument` for each value, which had its entry of
  /// `types` before the conversion.
  mlir::Value emitArguments(mlir::TypeRange types, mlir::ValueRange values);
  mlir::Value emitArgument(mlir::Type type, mlir::ValueRange pointers);

  /// Calls `name` with the `TileRingCall` and `operands`.
  mlir::Value emitCall(llvm::StringRef name, mlir::Type result,
                       mlir::ValueRange operands);
  /// The same with the op's place too, and a return if the call fails.
  void emitCheckedCall(llvm::StringRef name, mlir::ValueRange operands);

private:
  mlir::RewriterBase &rewriter;
  const mlir::LLVMTypeConverter &converter;
  mlir::FunctionOpInterface function;
  mlir::SymbolTable &symbols;
};

} // namespace tilering::host

#endif // TILERING_LIB_CONVERSION_HOSTTOLLVM_RUNTIMEBUILDER_H
