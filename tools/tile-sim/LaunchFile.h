//===- LaunchFile.h - What a launch.json describes --------------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_SIM_LAUNCHFILE_H
#define TILERING_TOOLS_TILE_SIM_LAUNCHFILE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cuda.h>

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tilering::sim {

struct BufferSpec {
  std::string name;
  uint64_t size = 0;
  bool isInput = false;
  bool isOutput = false;
};

struct ScalarArgument {
  uint64_t bits = 0;
  unsigned size = 0;
};

struct BufferArgument {
  std::string buffer;
};

/// What an im2col map has in the place of a box.
struct PixelBox {
  std::vector<int> lowerCorner;
  std::vector<int> upperCorner;
  uint32_t channels = 0;
  uint32_t pixels = 0;
};

struct TensorMapArgument {
  std::string buffer;
  CUtensorMapDataType dataType = {};
  std::vector<uint64_t> sizes;
  std::vector<uint64_t> strides;
  std::vector<uint32_t> box;
  std::optional<PixelBox> im2col;
  std::vector<uint32_t> elementStrides;
  CUtensorMapSwizzle swizzle = {};
  CUtensorMapInterleave interleave = {};
  CUtensorMapFloatOOBfill fill = {};
};

using Argument =
    std::variant<ScalarArgument, BufferArgument, TensorMapArgument>;

/// Returns the bytes that `argument` takes among a kernel's parameters.
size_t getSize(const Argument &argument);

struct LaunchFile {
  std::string entry;
  unsigned computeCapability = 0;
  std::array<uint32_t, 3> grid = {};
  std::array<uint32_t, 3> block = {};
  std::optional<std::array<uint32_t, 3>> cluster;
  uint32_t dynamicSharedBytes = 0;
  std::vector<BufferSpec> buffers;
  std::vector<Argument> arguments;
};

/// Every buffer that the result's arguments name is among its buffers.
llvm::Expected<LaunchFile> parseLaunchFile(llvm::StringRef text);

} // namespace tilering::sim

#endif // TILERING_TOOLS_TILE_SIM_LAUNCHFILE_H
