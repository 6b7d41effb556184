//===- Variants.h - Picks the kernels to compare ----------------*- C++ -*-===//

#ifndef TILERING_TOOLS_SHLIB_DIFF_VARIANTS_H
#define TILERING_TOOLS_SHLIB_DIFF_VARIANTS_H

#include "Diff/Findings.h"
#include "Profile.h"
#include "tilering/Dialect/Tile/IR/Tile.h"

namespace tilering::diff {

struct Variant {
  std::string file;
  tile::KernelOp kernel;
};

/// One side of a comparison: a file, or a folder of dumps.
struct Input {
  std::string path;
  /// What `--entry` says, or empty.
  std::string entry;
  std::optional<Profile> profile;

  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> modules;
  std::vector<Variant> variants;
};

/// Fills the variants of `input`, with their calls inlined. What is wrong
/// within a file is also a diagnostic.
llvm::Error readVariants(Input &input, mlir::MLIRContext &context);

/// Returns the pairs to compare. If that would take a guess, the error lists
/// the choices.
llvm::Expected<std::vector<Both<Variant>>>
pairVariants(const Both<Input> &inputs);

} // namespace tilering::diff

#endif // TILERING_TOOLS_SHLIB_DIFF_VARIANTS_H
