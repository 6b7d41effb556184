//===- Profile.h - The launches in a trace ----------------------*- C++ -*-===//

#ifndef TILERING_TOOLS_SHLIB_DIFF_PROFILE_H
#define TILERING_TOOLS_SHLIB_DIFF_PROFILE_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <set>

namespace tilering::diff {

/// The kernels in a trace that `torch.profiler` has exported.
class Profile {
public:
  static llvm::Expected<Profile> read(llvm::StringRef path);

  llvm::StringRef getPath() const { return path; }
  bool isEmpty() const { return kernels.empty(); }
  bool hasRun(llvm::StringRef kernel) const {
    return !getSymbols(kernel).empty();
  }

  /// Return the sizes with which `kernel` was launched, such as "4x2x1 and
  /// 8x2x1", or nothing if the trace does not say.
  std::string getGrids(llvm::StringRef kernel) const {
    return list(kernel, &Launches::grids);
  }
  std::string getBlocks(llvm::StringRef kernel) const {
    return list(kernel, &Launches::blocks);
  }

private:
  struct Launches {
    std::set<std::string> grids, blocks;
  };

  std::vector<std::string> getSymbols(llvm::StringRef kernel) const;
  std::string list(llvm::StringRef kernel,
                   std::set<std::string> Launches::*sizes) const;

  std::string path;
  llvm::StringMap<Launches> kernels;
};

} // namespace tilering::diff

#endif // TILERING_TOOLS_SHLIB_DIFF_PROFILE_H
