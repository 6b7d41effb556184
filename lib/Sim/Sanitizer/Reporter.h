//===- Reporter.h - Words the sanitizer's findings --------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_SANITIZER_REPORTER_H
#define TILERING_LIB_SIM_SANITIZER_REPORTER_H

#include "Machine/Cluster.h"

#include "llvm/ADT/SmallSet.h"

namespace tilering::sim {

/// A thread at an instruction. It outlives the thread's cluster.
struct Site {
  Site() = default;
  Site(uint32_t cluster, unsigned warp, unsigned lane, unsigned instruction)
      : cluster(cluster), warp(warp), lane(lane), instruction(instruction) {}
  /// The current instruction.
  Site(const Warp &warp, unsigned lane)
      : Site(warp.getBlock().getCluster().getIndex(), warp.getIndexInCluster(),
             lane, warp.getCurrentInstruction()) {}

  uint32_t cluster = 0;
  /// Its index in the cluster.
  uint16_t warp = 0;
  uint16_t lane = 0;
  unsigned instruction = 0;
};

/// The other party to a finding.
struct Note {
  /// Completes the sentence "... is at this line".
  std::string subject;
  Site site;
};

/// What the ISA does not promise, but compilers rely on.
enum class Assumption : uint8_t {
  FenceByAnotherThread,
  UnfencedCopyBeforeProduct,
  UnfencedInitialization,
  InitializationWithoutInvalidation,
  SameValueStores,
  ExitBeforeStoreWrites,
  ExitBeforeCopyLands,
  MoveOfAccumulator,
  UnfencedMove,
  TouchOfOperand,
  ResizeAtDifferentPlaces,
  ResizeWithoutBarrier,
  SharedAlignment,
  Tf32WithoutConversion,
};

/// Each check has its own, and its own assumptions to warn of.
class Reporter {
public:
  explicit Reporter(const Launch &launch) : launch(launch) {}

  const Launch &getLaunch() const { return launch; }
  /// A check that has found a fault need not word more of them.
  bool hasFault() const { return launch.observers.hasFault(); }

  void fault(Site site, const llvm::Twine &cause,
             const std::optional<Note> &note = std::nullopt);
  /// Reports each assumption once in a launch: as a warning, or as a fault if
  /// the options are strict.
  void warn(Assumption assumption, Site site, const llvm::Twine &cause,
            const std::optional<Note> &note = std::nullopt);

private:
  std::string describeThread(Site site) const;
  std::string makeReport(Site site, const llvm::Twine &cause,
                         const std::optional<Note> &note) const;

  const Launch &launch;
  llvm::SmallSet<Assumption, 4> reported;
};

/// Returns text such as "shared address 0x400".
std::string describe(Location location);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_SANITIZER_REPORTER_H
