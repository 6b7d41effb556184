//===- DriverLoader.cpp - Finds the CUDA driver at run time ---------------===//

#include "tilering/Runtime/DriverLoader.h"

#include "tilering/Runtime/Error.h"

#include "llvm/Support/DynamicLibrary.h"

#include <cstdlib>

using namespace llvm;
using namespace tilering;

Expected<DriverTable> tilering::loadDriver() {
  const char *path = std::getenv("TILERING_DRIVER");
  if (StringRef(path).empty())
    path = "libcuda.so.1";
  std::string failure;
  auto library = sys::DynamicLibrary::getPermanentLibrary(path, &failure);
  if (!library.isValid())
    return makeError("cannot load the CUDA driver: {0}", failure);

  DriverTable table;
  const char *missing = nullptr;
  auto resolve = [&]<typename Function>(Function &member, const char *symbol) {
    member = reinterpret_cast<Function>(library.getAddressOfSymbol(symbol));
    if (!member && !missing)
      missing = symbol;
  };
  // Quoting in a second macro lets `cuda.h` add the version to the name first.
#define QUOTE(name) #name
#define RESOLVE(name) resolve(table.name, QUOTE(name));
  TILERING_FOR_EACH_DRIVER_FUNCTION(RESOLVE)
#undef RESOLVE
#undef QUOTE

  if (missing)
    return makeError(
        "{0} has no function {1}; a driver for CUDA 12 or newer is needed",
        path, missing);
  return table;
}
