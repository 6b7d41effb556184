//===- BundleTarget.cpp - Reads bundles and manifests ---------------------===//

#include "Target.h"
#include "tilering/Runtime/Bundle.h"

using namespace llvm;
using namespace tilering;

template <typename T>
static void checkRoundTrip(const T &value, std::string (*print)(const T &),
                           Expected<T> (*parse)(StringRef)) {
  std::string text = print(value);
  Expected<T> reread = parse(text);
  if (!reread)
    reportFatalInternalError(reread.takeError());
  fuzz::require(print(*reread) == text, "printing again gives the same text");
}

/// Both parsers also verify what they have read.
Error fuzz::readInput(StringRef input) {
  if (!input.contains("\"format\"")) {
    Expected<KernelManifest> manifest = parseManifest(input);
    if (!manifest)
      return manifest.takeError();
    checkRoundTrip(*manifest, printManifest, parseManifest);
    return Error::success();
  }
  Expected<Bundle> bundle = parseBundle(input);
  if (!bundle)
    return bundle.takeError();
  checkRoundTrip(*bundle, printBundle, parseBundle);
  for (const KernelManifest &manifest : bundle->kernels)
    checkRoundTrip(manifest, printManifest, parseManifest);
  return Error::success();
}
