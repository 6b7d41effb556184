//===- Environment.cpp - The simulator's options as variables -------------===//

#include "tilering/Sim/Simulator.h"

#include "llvm/ADT/StringSwitch.h"

#include <cstdlib>

using namespace llvm;

namespace tilering::sim {

Expected<Options> getOptionsFromEnvironment() {
  Error errors = Error::success();
  auto read = [&](const char *name, StringRef expected,
                  function_ref<bool(StringRef)> parse) {
    const char *value = std::getenv(name);
    if (value && !parse(value))
      errors = joinErrors(std::move(errors),
                          createStringError(name + (" must be " + expected) +
                                            ", but is '" + value + "'"));
  };

  Options options;
  read("TILERING_SIM_CC", "90 or 120", [&](StringRef value) {
    options.computeCapability = value == "90" ? 90 : 120;
    return value == "90" || value == "120";
  });
  read("TILERING_SIM_SEED", "a number", [&](StringRef value) {
    options.schedule = Schedule::Random;
    return !value.getAsInteger(10, options.seed);
  });
  read("TILERING_SIM_SCHEDULE", "low-warps-first, high-warps-first or random",
       [&](StringRef value) {
         auto schedule = StringSwitch<std::optional<Schedule>>(value)
                             .Case("low-warps-first", Schedule::LowWarpsFirst)
                             .Case("high-warps-first", Schedule::HighWarpsFirst)
                             .Case("random", Schedule::Random)
                             .Default(std::nullopt);
         options.schedule = schedule.value_or(options.schedule);
         return schedule.has_value();
       });
  read("TILERING_SIM_SANITIZE", "true, false or strict", [&](StringRef value) {
    options.sanitizes = value != "false";
    options.isStrict = value == "strict";
    return value == "true" || value == "false" || value == "strict";
  });
  read("TILERING_SIM_STEP_LIMIT", "a number", [&](StringRef value) {
    return !value.getAsInteger(10, options.stepLimit);
  });
  if (errors)
    return errors;
  return options;
}

} // namespace tilering::sim
