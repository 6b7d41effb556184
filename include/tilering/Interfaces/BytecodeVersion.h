//===- BytecodeVersion.h - Versions of the dialects -------------*- C++ -*-===//

#ifndef TILERING_INTERFACES_BYTECODEVERSION_H
#define TILERING_INTERFACES_BYTECODEVERSION_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace tilering {

/// Writes the version of a dialect into bytecode, and refuses a newer one. A
/// dialect that changes how an op is stored raises its version, and derives
/// from this class to read the older ones.
class VersionedBytecode : public mlir::BytecodeDialectInterface {
public:
  struct Version : mlir::DialectVersion {
    uint64_t number = 0;
  };

  VersionedBytecode(mlir::Dialect *dialect, uint64_t current)
      : BytecodeDialectInterface(dialect), current(current) {}

  void writeVersion(mlir::DialectBytecodeWriter &writer) const override;
  std::unique_ptr<mlir::DialectVersion>
  readVersion(mlir::DialectBytecodeReader &reader) const override;

private:
  uint64_t current;
};

} // namespace tilering

#endif // TILERING_INTERFACES_BYTECODEVERSION_H
