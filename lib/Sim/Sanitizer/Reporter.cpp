//===- Reporter.cpp - Words the sanitizer's findings ----------------------===//

#include "Sanitizer/Reporter.h"

#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace tilering::sim {

std::string describe(Location location) {
  return formatv("{0} address {1:x}", getName(location.withinBlock().space),
                 location.address);
}

std::string Reporter::describeThread(Site site) const {
  unsigned warpsPerBlock = divideCeil(launch.getNumThreads(), warpSize);
  Dim3 cluster = delinearize(site.cluster, launch.countClusters());
  unsigned thread = (site.warp % warpsPerBlock * warpSize) + site.lane;
  return formatv(
      "block {0}, thread {1}",
      formatDim3(launch.locateBlock(cluster, site.warp / warpsPerBlock)),
      formatDim3(delinearize(thread, launch.blockSize)));
}

std::string Reporter::makeReport(Site site, const Twine &cause,
                                 const std::optional<Note> &note) const {
  const Kernel &kernel = launch.kernel;
  std::string report = formatv("{0}: {1}\n  in '{2}', kernel '{3}', {4}",
                               kernel.describePlace(site.instruction), cause,
                               kernel.instructions[site.instruction].opcode,
                               kernel.name, describeThread(site));
  if (note)
    report += formatv("\n  {0} is at {1}\n  in '{2}', {3}", note->subject,
                      kernel.describePlace(note->site.instruction),
                      kernel.instructions[note->site.instruction].opcode,
                      describeThread(note->site));
  return report;
}

void Reporter::fault(Site site, const Twine &cause,
                     const std::optional<Note> &note) {
  if (!hasFault())
    launch.observers.raiseFault(makeReport(site, cause, note));
}

void Reporter::warn(Assumption assumption, Site site, const Twine &cause,
                    const std::optional<Note> &note) {
  if (launch.options.isStrict)
    return fault(site, cause, note);
  if (hasFault() || !reported.insert(assumption).second)
    return;
  if (launch.options.onWarning)
    return launch.options.onWarning(makeReport(site, cause, note));
  WithColor::warning() << makeReport(site, cause, note) << '\n';
}

} // namespace tilering::sim
