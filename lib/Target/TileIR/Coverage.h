//===- Coverage.h - What we cannot lower ------------------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_TILEIR_COVERAGE_H
#define TILERING_LIB_TARGET_TILEIR_COVERAGE_H

#include "Program.h"

namespace tilering::tileir {

/// Returns why a value of `type` cannot be lowered, or nothing if it can.
std::optional<std::string> findObstacle(const Type &type);

/// The same for `op` itself, apart from the ops in its regions.
std::optional<std::string> findObstacle(const Op &op);

} // namespace tilering::tileir

#endif // TILERING_LIB_TARGET_TILEIR_COVERAGE_H
