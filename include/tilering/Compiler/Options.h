//===- Options.h - What to compile a module into ----------------*- C++ -*-===//

#ifndef TILERING_COMPILER_OPTIONS_H
#define TILERING_COMPILER_OPTIONS_H

#include <optional>
#include <string>

namespace tilering {

enum class Emit { Tile, Ring, Tma, NVVM, LLVM, Ptx, Cubin, Bundle };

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
};

} // namespace tilering

#endif // TILERING_COMPILER_OPTIONS_H
