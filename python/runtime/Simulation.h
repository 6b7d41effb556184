//===- Simulation.h - Runs a kernel on arrays of the host -------*- C++ -*-===//

#ifndef TILERING_PYTHON_RUNTIME_SIMULATION_H
#define TILERING_PYTHON_RUNTIME_SIMULATION_H

#include "Call.h"

namespace tilering::python {

class SimulatedKernel {
public:
  SimulatedKernel(const nb::bytes &bundle, const char *name, int capability);
  SimulatedKernel(const SimulatedKernel &) = delete;
  SimulatedKernel &operator=(const SimulatedKernel &) = delete;
  ~SimulatedKernel();

  /// Stops the kernel if a handler of a signal, or one of these, raises.
  void run(const Call &call, nb::handle onPrint, nb::handle onWarning) const;

private:
  TileRingSimulatedKernel *kernel = nullptr;
};

} // namespace tilering::python

#endif // TILERING_PYTHON_RUNTIME_SIMULATION_H
