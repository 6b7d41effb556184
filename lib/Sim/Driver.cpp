#include "tilering/Sim/Simulator.h"

// Under construction: the table is still empty.
const tilering::DriverTable &tilering::sim::getDriver(const Options &) {
  static const DriverTable table;
  return table;
}
