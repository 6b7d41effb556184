//===- Sanitizer.h - Finds what only some runs would show -------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_SANITIZER_SANITIZER_H
#define TILERING_LIB_SIM_SANITIZER_SANITIZER_H

#include "Machine/Launch.h"

namespace tilering::sim {

void addSanitizer(const Launch &launch);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_SANITIZER_H
