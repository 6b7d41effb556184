//===- SimulatorOptions.h - The simulator's command line --------*- C++ -*-===//

#ifndef TILERING_TOOLS_TILE_SIM_SIMULATOROPTIONS_H
#define TILERING_TOOLS_TILE_SIM_SIMULATOROPTIONS_H

#include "tilering/Sim/Simulator.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace tilering {

/// Must be called before the command line is parsed.
llvm::cl::OptionCategory &registerSimulatorOptions();

/// The value of `--seed`, or 0.
uint64_t getSeed();

/// Whether the command line asks for something that only the simulator gives.
bool needsSimulator();

/// Calls `run` with the options from the command line. The trace's file is
/// replaced unless `run` fails before it launches a kernel.
llvm::Error
withSimulatorOptions(llvm::function_ref<llvm::Error(const sim::Options &)> run);

} // namespace tilering

#endif // TILERING_TOOLS_TILE_SIM_SIMULATOROPTIONS_H
