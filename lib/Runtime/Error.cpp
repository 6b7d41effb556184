//===- Error.cpp - Errors of the runtime ----------------------------------===//

#include "tilering/Runtime/Error.h"

using namespace llvm;
using namespace tilering;

char KernelFault::ID;

Error tilering::locate(const Twine &place, Error error) {
  if (!error)
    return error;
  return makeError("{0}: {1}", place, toString(std::move(error)));
}

/// Launches are asynchronous, so any call may be the one to report these.
static bool reportsKernelFault(CUresult result) {
  switch (result) {
  case CUDA_ERROR_ASSERT:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
  case CUDA_ERROR_INVALID_PC:
  case CUDA_ERROR_LAUNCH_FAILED:
  case CUDA_ERROR_LAUNCH_TIMEOUT:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
    return true;
  default:
    return false;
  }
}

Error tilering::checkDriverCall(const DriverTable &driver, StringRef function,
                                CUresult result) {
  if (result == CUDA_SUCCESS)
    return Error::success();

  const char *name = nullptr;
  const char *details = nullptr;
  std::string cause = formatv("error {0}", static_cast<int>(result));
  if (driver.cuGetErrorString(result, &details) == CUDA_SUCCESS &&
      driver.cuGetErrorName(result, &name) == CUDA_SUCCESS)
    cause = formatv("{0}: {1}", name, details);

  if (reportsKernelFault(result))
    return make_error<KernelFault>("the kernel faulted with " + cause);
  return makeError("{0} failed with {1}", function, cause);
}
