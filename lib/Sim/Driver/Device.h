//===- Device.h - The state behind the driver's functions -------*- C++ -*-===//
//
// Each method checks the rules that the Driver API documents for its function.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_DRIVER_DEVICE_H
#define TILERING_LIB_SIM_DRIVER_DEVICE_H

#include "Machine/Kernel.h"
#include "Machine/Memory.h"
#include "tilering/Sim/Simulator.h"

#include <list>

namespace tilering::sim {

struct Function {
  Kernel kernel;
  /// What `cuFuncSetAttribute` has allowed.
  std::optional<uint32_t> maxDynamicSharedBytes;
};

class Device {
public:
  Options options;

  llvm::Expected<int> getAttribute(CUdevice_attribute attribute) const;

  /// The primary context is the only one.
  CUcontext getContext() { return reinterpret_cast<CUcontext>(this); }
  bool isActive() const { return numRetains > 0; }
  void retain() { ++numRetains; }
  /// The last release frees everything and forgets a fault.
  llvm::Error release();

  /// Returns the fault of an earlier kernel, which spoils the context.
  llvm::Error getFault() const;
  void forgetFault() { faultResult = CUDA_SUCCESS; }

  GlobalMemory &getMemory() { return memory; }
  llvm::Expected<llvm::MutableArrayRef<uint8_t>> getBytes(CUdeviceptr address,
                                                          size_t size);

  llvm::Expected<CUmodule> loadModule(llvm::StringRef image);
  llvm::Error unloadModule(CUmodule handle);
  llvm::Expected<CUfunction> getFunction(CUmodule handle, llvm::StringRef name);
  llvm::Expected<Function &> findFunction(CUfunction handle);
  llvm::Error setAttribute(CUfunction handle, CUfunction_attribute attribute,
                           int value);

  /// Runs the kernel at once, but leaves its fault for `getFault`.
  llvm::Error launch(const CUlaunchConfig &config, CUfunction handle,
                     void **arguments);

private:
  struct Module {
    std::vector<Function> functions;
    std::vector<uint64_t> allocations;
  };

  uint32_t getMaxSharedBytes() const;
  llvm::Error checkTarget(const ptx::Module &syntax) const;
  llvm::Error decodeModule(const ptx::Module &syntax, Module &module);
  llvm::Expected<std::list<Module>::iterator> findModule(CUmodule handle);

  unsigned numRetains = 0;
  GlobalMemory memory;
  std::list<Module> modules;
  CUresult faultResult = CUDA_SUCCESS;
  std::string faultReport;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_DRIVER_DEVICE_H
