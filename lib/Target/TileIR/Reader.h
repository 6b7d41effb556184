//===- Reader.h - Decodes CUDA Tile IR bytecode -----------------*- C++ -*-===//
//
// A file is a header and then sections in any order. One holds the functions,
// and the others are tables. An op is its opcode and the fields that
// OpTable.cpp lists. Values are numbered as they are defined, and a block's
// numbers are free again after its end.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_TARGET_TILEIR_READER_H
#define TILERING_LIB_TARGET_TILEIR_READER_H

#include "Program.h"
#include "llvm/Support/Error.h"

namespace tilering::tileir {

inline constexpr llvm::StringLiteral magic =
    llvm::StringLiteral::withInnerNUL("\x7fTileIR\0");

/// Fills `program` with the kernels of `bytecode`, whose ops are then known to
/// be well typed. The message of an error gives the offset in the file.
llvm::Error readProgram(llvm::StringRef bytecode, Program &program);

} // namespace tilering::tileir

#endif // TILERING_LIB_TARGET_TILEIR_READER_H
