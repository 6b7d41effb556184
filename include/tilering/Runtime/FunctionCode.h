//===- FunctionCode.h - A host function in an object ------------*- C++ -*-===//

#ifndef TILERING_RUNTIME_FUNCTIONCODE_H
#define TILERING_RUNTIME_FUNCTIONCODE_H

#include "tilering-c/Function.h"
#include "tilering/Runtime/Bundle.h"

/// Objects of every released version stay usable, so fields are only added, at
/// the end, with a new version.
struct TileRingFunctionCode {
  static constexpr uint64_t newestVersion = 1;

  uint64_t version;
  /// A `Signature`, as JSON.
  const char *signature;
  /// The contents of a bundle file, or no text if there is no kernel.
  const char *bundle;
  const uint8_t *constants;
  uint64_t constantBytes;
  /// Gets checked arguments, and the device's copy of the constants.
  void (*body)(TileRingCall *call, const TileRingArgument *arguments,
               void *constants);
};

namespace tilering {

/// Converts a type to its `TileRingType` constant, and back.
int32_t wrapType(ElementType type);
std::optional<ElementType> unwrapType(int32_t type);

} // namespace tilering

#endif // TILERING_RUNTIME_FUNCTIONCODE_H
