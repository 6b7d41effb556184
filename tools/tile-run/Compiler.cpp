//===- Compiler.cpp - The compiler behind tile-run ------------------------===//

#include "Compiler.h"

#include "shlib/Tools.h"
#include "support/Compile.h"
#include "tilering/Chip/Chip.h"
#include "tilering/Runtime/Function.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace tilering;

StringRef tilering::getRequestedTarget() { return getTargetFlag(); }

static const Chip &chooseChip(ArrayRef<unsigned> gpuCapabilities) {
  for (unsigned capability : gpuCapabilities)
    for (const Chip &chip : getChips())
      if (chip.computeCapability == capability)
        return chip;
  return getChips().front();
}

static std::optional<std::vector<const void *>>
linkToRuntime(const Output &object) {
#define IMPORT(function)                                                       \
  {                                                                            \
    #function, reinterpret_cast<const void *>(function)                        \
  }
  return tools::linkObject(
      object, {IMPORT(tileRingCallAllocate), IMPORT(tileRingCallFail),
               IMPORT(tileRingCallLaunch), IMPORT(tileRingCallRelease),
               IMPORT(tileRingCallReturn)});
#undef IMPORT
}

static Error readFunctions(ArrayRef<const void *> addresses, Program &program) {
  for (const void *address : addresses) {
    const auto *code = static_cast<const TileRingFunctionCode *>(address);
    Expected<FunctionContents> contents = FunctionContents::parse(*code);
    if (!contents)
      return contents.takeError();
    program.bundle = std::move(contents->bundle);
    program.functions.emplace_back(std::move(contents->signature), code);
  }
  return Error::success();
}

std::optional<Program>
tilering::compileForRun(MemoryBufferRef source,
                        ArrayRef<unsigned> gpuCapabilities) {
  std::optional<Output> output =
      compile(source, Emit::Runnable, chooseChip(gpuCapabilities).name);
  if (!output)
    return std::nullopt;
  std::optional<std::vector<const void *>> addresses;
  if (!output->symbols.empty()) {
    addresses = linkToRuntime(*output);
    if (!addresses)
      return std::nullopt;
  }
  Program program;
  Error error = addresses
                    ? readFunctions(*addresses, program)
                    : parseBundle(output->contents).moveInto(program.bundle);
  if (!error)
    return program;
  WithColor::error() << toString(std::move(error)) << '\n';
  return std::nullopt;
}
