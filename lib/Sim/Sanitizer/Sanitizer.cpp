//===- Sanitizer.cpp - Finds what only some runs would show ---------------===//

#include "Sanitizer/Sanitizer.h"

#include "Sanitizer/Checks.h"

using namespace llvm;

namespace tilering::sim {

void addSanitizer(const Launch &launch) {
  auto order = std::make_unique<HappensBefore>(launch);
  Observers &observers = launch.observers;
  observers.add(makeDivergenceCheck(launch));
  if (any_of(launch.kernel.instructions, [](const Instruction &instruction) {
        return instruction.purpose == Purpose::Product;
      }))
    observers.add(makeProductCheck(launch));
  observers.add(makeResizeCheck(launch, *order));
  observers.add(makePhaseCheck(launch, *order));
  observers.add(makeRaceCheck(launch, *order));
  observers.add(makeLifetimeCheck(launch, *order));
  observers.add(makeGarbageCheck(launch));
  observers.add(makeOperandCheck(launch));
  observers.add(std::move(order));
}

} // namespace tilering::sim
