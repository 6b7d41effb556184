//===- Kernel.h - A kernel that is ready to launch --------------*- C++ -*-===//

#ifndef TILERING_RUNTIME_KERNEL_H
#define TILERING_RUNTIME_KERNEL_H

#include "tilering/Runtime/ArgumentValue.h"
#include "tilering/Runtime/Bundle.h"
#include "tilering/Runtime/Device.h"

#include "llvm/ADT/StringMap.h"

#include <map>

namespace tilering {

struct LaunchOptions {
  /// Given exactly if the kernel does not compute its grid.
  GivenGrid grid;
  CUstream stream = nullptr;
  /// Device memory that this launch has to itself, aligned to
  /// `workspaceAlignment`.
  CUdeviceptr workspace = 0;
  uint64_t workspaceBytes = 0;
};

inline constexpr unsigned workspaceAlignment = 256;

/// The variants of one kernel that fit a device, loaded onto it. It does not
/// change once loaded, so several threads may launch it at once.
class Kernel {
public:
  /// Loads the kernel `name`, or the only one if `name` is empty. The result
  /// does not refer to `bundle`.
  static llvm::Expected<std::unique_ptr<Kernel>>
  load(const Device &device, const Bundle &bundle, llvm::StringRef name);

  /// Loads every kernel, by its name, and the code that they share only once.
  static llvm::Expected<llvm::StringMap<std::unique_ptr<Kernel>>>
  loadAll(const Device &device, const Bundle &bundle);

  Kernel(const Kernel &) = delete;
  Kernel &operator=(const Kernel &) = delete;

  /// The variants that fit the device, in the order of the manifest.
  size_t getNumVariants() const { return variants.size(); }
  const Variant &getVariant(size_t position) const {
    return variants[position].variant;
  }

  /// Returns the position of the variant that `launch` would take.
  llvm::Expected<size_t> chooseVariant(llvm::ArrayRef<ArgumentValue> values,
                                       const LaunchOptions &options) const;

  /// Returns the bytes of workspace that such a launch needs.
  llvm::Expected<uint64_t>
  getWorkspaceBytes(llvm::ArrayRef<ArgumentValue> values,
                    const GivenGrid &grid) const;

  /// Checks `values` and enqueues the first variant that fits them and the
  /// grid. It neither allocates device memory nor waits, so a stream may
  /// capture it.
  llvm::Error launch(llvm::ArrayRef<ArgumentValue> values,
                     const LaunchOptions &options) const;

private:
  struct LoadedVariant {
    Variant variant;
    CUfunction function = nullptr;
    /// Memory for each tensor map to cover when its array is empty.
    DeviceBuffer placeholders;
  };
  struct Match;
  /// By position in the bundle.
  using Modules = std::map<size_t, std::shared_ptr<CUmod_st>>;

  /// Takes code from `modules`, and adds what it loads.
  static llvm::Expected<std::unique_ptr<Kernel>>
  load(const Device &device, const Bundle &bundle,
       const KernelManifest &manifest, Modules &modules);

  Kernel(const Device &device, std::vector<Argument> arguments)
      : device(device), arguments(std::move(arguments)) {}

  llvm::Error loadVariant(const Variant &variant, const CodeModule &code);
  llvm::Error optInToSharedMemory(CUfunction function) const;
  /// Returns the first variant that fits `values` and `grid`.
  llvm::Expected<Match> match(llvm::ArrayRef<ArgumentValue> values,
                              const GivenGrid &grid) const;
  llvm::Error enqueue(const Match &match, llvm::ArrayRef<ArgumentValue> values,
                      const LaunchOptions &options) const;

  const Device &device;
  std::vector<Argument> arguments;
  Modules modules;
  std::vector<LoadedVariant> variants;
};

} // namespace tilering

#endif // TILERING_RUNTIME_KERNEL_H
