//===- NpyTarget.cpp - Reads .npy files -----------------------------------===//

#include "Npy.h"
#include "Target.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace tilering;

static void checkRoundTrip(const HostArray &array) {
  std::string file;
  raw_string_ostream os(file);
  printNpy(array, os);
  Expected<HostArray> reread = parseNpy(file, array.type);
  if (!reread)
    reportFatalInternalError(reread.takeError());
  fuzz::require(reread->sizes == array.sizes && reread->bytes == array.bytes,
                "a saved array is read back unchanged");
}

Error fuzz::readInput(StringRef input) {
  Expected<HostArray> array = parseNpy(input, std::nullopt);
  if (!array)
    return array.takeError();
  checkRoundTrip(*array);

  // Its own type, and those that a file holds as f32.
  using enum ElementType;
  for (ElementType type : {array->type, BF16, F8E4M3FN, F8E5M2}) {
    std::optional<HostArray> typed = expectedToOptional(parseNpy(input, type));
    require(typed.has_value() == (type == array->type || array->type == F32),
            "a file is read as just the types that it can hold");
    if (typed)
      checkRoundTrip(*typed);
  }
  return Error::success();
}
