//===- Deadlock.cpp - Says who waits for what -----------------------------===//

#include "Machine/Deadlock.h"

#include "Machine/TextTable.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace tilering::sim {

/// Adds a row for each thing that warps wait for.
static void addWaits(Block &block, const std::string &name, TextTable &table) {
  if (block.hasExited())
    return table.addRow({name, "", "", "", "nothing: it has exited"});
  using Cells = TextTable::Cells;
  MapVector<Cells, SmallVector<unsigned>, std::map<Cells, unsigned>> waiters;
  for (const Warp &warp : block.getWarps()) {
    for (const auto &[lanes, instruction, wait] : warp.describeWaits()) {
      Cells cells = {lanes == allLanes ? "all" : formatv("{0:x8}", lanes).str(),
                     block.getLaunch().kernel.describePlace(instruction),
                     wait.what, wait.missing};
      waiters[cells].push_back(warp.getIndex());
    }
  }
  for (const auto &[cells, warps] : waiters) {
    Cells row = {name, formatv("{0}", make_range(warps.begin(), warps.end()))};
    append_range(row, cells);
    table.addRow(std::move(row));
  }
}

Error reportDeadlock(Cluster &cluster) {
  bool isAlone = cluster.getNumBlocks() == 1;
  TextTable table({"block", "warps", "lanes", "at", "wait for", "missing"});
  for (Block &block : cluster.getBlocks())
    addWaits(block, isAlone ? "" : formatDim3(block.getPosition()), table);
  return makeError(
      CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock in kernel '{0}', {1} {2}{3}",
      cluster.getLaunch().kernel.name, isAlone ? "block" : "cluster",
      formatDim3(cluster.getPosition()), table.render());
}

} // namespace tilering::sim
