//===- Options.h - What to compile a module into ----------------*- C++ -*-===//

#ifndef TILERING_COMPILER_OPTIONS_H
#define TILERING_COMPILER_OPTIONS_H

#include <optional>
#include <string>
#include <vector>

namespace tilering {

enum class Emit {
  Tile,
  Ring,
  Tma,
  NVVM,
  LLVM,
  Ptx,
  Cubin,
  Bundle,
  /// The host functions. If there are none, each kernel gets one.
  Object,
  /// An object if there are host functions, and a bundle otherwise.
  Runnable,
};

struct Output {
  std::string contents;
  /// For an object, its C header and the symbols of its functions.
  std::string header;
  std::vector<std::string> symbols;
};

struct CompileOptions {
  /// These are as in `TileToNVVMOptions`.
  std::string target;
  unsigned stages = 0;
  bool warpSpecialize = true;
  bool remarks = false;
  unsigned optLevel = 2;
  std::string ptxVersion;

  /// The defaults are those that the build found.
  std::optional<std::string> ptxas, libdevice;

  /// Up to three extents, for the kernels that do not compute their grid.
  std::vector<unsigned> grid;
  /// Whether MLIR text gives the location of each op.
  bool printsLocations = false;
};

} // namespace tilering

#endif // TILERING_COMPILER_OPTIONS_H
