//===- SystemCalls.cpp - Functions that the driver provides ---------------===//

#include "Machine/SystemCalls.h"

#include "Machine/Block.h"
#include "Machine/Printf.h"

#include <cstdio>

using namespace llvm;

namespace tilering::sim {

static Expected<uint64_t> runVprintf(Warp &warp, unsigned lane,
                                     ArrayRef<uint64_t> arguments) {
  if (arguments[0] == 0)
    return -1;
  Expected<Printout> printout =
      formatPrintf(warp, lane, arguments[0], arguments[1]);
  if (!printout)
    return printout.takeError();
  if (auto onPrint = warp.getBlock().getLaunch().options.onPrint) {
    onPrint(printout->text);
    return printout->numArguments;
  }
  // The C stream is the one that the host program shares, as with a real
  // driver.
  std::fwrite(printout->text.data(), 1, printout->text.size(), stdout);
  std::fflush(stdout);
  return printout->numArguments;
}

static Expected<uint64_t> runAssertfail(Warp &warp, unsigned lane,
                                        ArrayRef<uint64_t> arguments) {
  std::string message, file, function;
  for (auto [text, index] :
       {std::pair{&message, 0}, {&file, 1}, {&function, 3}})
    if (Error error = readString(warp, lane, arguments[index]).moveInto(*text))
      return error;
  return warp.fault(lane, CUDA_ERROR_ASSERT,
                    "assertion failed at {0}:{1} in {2}: {3}", file,
                    arguments[2], function, message);
}

const SystemCall *findSystemCall(StringRef name) {
  static constexpr uint64_t count[] = {4};
  static constexpr uint64_t formatAndValues[] = {8, 8};
  static constexpr SystemCall vprintf = {count, formatAndValues, runVprintf};
  // The message, the file, the line, the function and the size of a character.
  static constexpr uint64_t assertion[] = {8, 8, 4, 8, 8};
  static constexpr SystemCall assertfail = {{}, assertion, runAssertfail};
  if (name == "vprintf")
    return &vprintf;
  return name == "__assertfail" ? &assertfail : nullptr;
}

} // namespace tilering::sim
