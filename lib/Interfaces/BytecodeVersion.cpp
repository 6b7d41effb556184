//===- BytecodeVersion.cpp - Versions of the dialects ---------------------===//

#include "tilering/Interfaces/BytecodeVersion.h"

using namespace mlir;
using namespace tilering;

void VersionedBytecode::writeVersion(DialectBytecodeWriter &writer) const {
  writer.writeVarInt(current);
}

std::unique_ptr<DialectVersion>
VersionedBytecode::readVersion(DialectBytecodeReader &reader) const {
  auto version = std::make_unique<Version>();
  if (failed(reader.readVarInt(version->number)))
    return nullptr;
  if (version->number <= current)
    return version;
  reader.emitError() << "the bytecode has version " << version->number
                     << " of the dialect '" << getDialect()->getNamespace()
                     << "', but this TileRing reads only up to version "
                     << current << "; upgrade TileRing";
  return nullptr;
}
