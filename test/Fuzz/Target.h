//===- Target.h - What each fuzz target defines -----------------*- C++ -*-===//

#ifndef TILERING_TEST_FUZZ_TARGET_H
#define TILERING_TEST_FUZZ_TARGET_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/ErrorHandling.h"

namespace tilering::fuzz {

/// Gives `input` to the target's reader. Returns the reader's refusal, which is
/// no finding. A finding ends the process.
llvm::Error readInput(llvm::StringRef input);

/// Unlike an assertion, this holds in every build.
inline void require(bool holds, const char *property) {
  if (!holds)
    llvm::reportFatalInternalError(llvm::Twine("not true: ") + property);
}

} // namespace tilering::fuzz

#endif // TILERING_TEST_FUZZ_TARGET_H
