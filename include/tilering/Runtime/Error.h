//===- Error.h - Errors of the runtime --------------------------*- C++ -*-===//

#ifndef TILERING_RUNTIME_ERROR_H
#define TILERING_RUNTIME_ERROR_H

#include "tilering/Runtime/Driver.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <string>
#include <utility>

namespace tilering {

/// Returns an error whose message is `llvm::formatv(format, values...)`.
template <typename... Values>
llvm::Error makeError(const char *format, Values &&...values) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Values>(values)...).str());
}

/// Returns `error` with "`place`: " before its message.
llvm::Error locate(const llvm::Twine &place, llvm::Error error);

/// The failure of a running kernel, as opposed to a refusal to run it.
class KernelFault : public llvm::ErrorInfo<KernelFault> {
public:
  explicit KernelFault(std::string description)
      : description(std::move(description)) {}

  void log(llvm::raw_ostream &os) const override { os << description; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  static char ID; // NOLINT(readability-identifier-naming): LLVM's name.

private:
  std::string description;
};

/// Turns the `result` of the driver's `function` into an error, which is a
/// `KernelFault` if the result reports one.
llvm::Error checkDriverCall(const DriverTable &driver, llvm::StringRef function,
                            CUresult result);

} // namespace tilering

/// Calls a function of the table `driver` and gives an `llvm::Error`.
#define TILERING_CALL_DRIVER(driver, function, ...)                            \
  ::tilering::checkDriverCall(driver, #function, (driver).function(__VA_ARGS__))

#endif // TILERING_RUNTIME_ERROR_H
