//===- Checks.h - Each finds one family of faults ---------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_SANITIZER_CHECKS_H
#define TILERING_LIB_SIM_SANITIZER_CHECKS_H

#include "Sanitizer/HappensBefore.h"

namespace tilering::sim {

/// Races, and missing fences between proxies.
std::unique_ptr<Observer> makeRaceCheck(const Launch &launch,
                                        HappensBefore &order);
/// Signals and waits whose phase depends on timing.
std::unique_ptr<Observer> makePhaseCheck(const Launch &launch,
                                         HappensBefore &order);
/// Shared memory that is used before its block starts or after it exits.
std::unique_ptr<Observer> makeLifetimeCheck(const Launch &launch,
                                            HappensBefore &order);
/// Illegal uses of `setmaxnreg`.
std::unique_ptr<Observer> makeResizeCheck(const Launch &launch,
                                          HappensBefore &order);
/// Aligned instructions that a warp or a warpgroup does not execute as one.
std::unique_ptr<Observer> makeDivergenceCheck(const Launch &launch);
/// Touches of registers that a `wgmma` owns, and missing `wgmma.fence`s.
std::unique_ptr<Observer> makeProductCheck(const Launch &launch);
/// Results that depend on shared memory which nothing wrote.
std::unique_ptr<Observer> makeGarbageCheck(const Launch &launch);
/// Operands that suit their instruction only by luck.
std::unique_ptr<Observer> makeOperandCheck(const Launch &launch);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_CHECKS_H
