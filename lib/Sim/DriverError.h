//===- DriverError.h - An error that has a CUresult -------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_DRIVERERROR_H
#define TILERING_LIB_SIM_DRIVERERROR_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <cuda.h>

#include <string>

namespace tilering::sim {

/// A refused call or a kernel's fault, with the result that a GPU would give.
class DriverError : public llvm::ErrorInfo<DriverError> {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM's name.
  static inline char ID = 0;

  DriverError(CUresult result, std::string report)
      : result(result), report(std::move(report)) {}

  CUresult getResult() const { return result; }
  void log(llvm::raw_ostream &os) const override { os << report; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

private:
  CUresult result;
  std::string report;
};

template <typename... Args>
llvm::Error makeError(CUresult result, const char *format,
                      const Args &...args) {
  return llvm::make_error<DriverError>(result,
                                       llvm::formatv(format, args...).str());
}

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_DRIVERERROR_H
