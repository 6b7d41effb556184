//===- Barriers.cpp - Named barriers and mbarriers ------------------------===//

#include "Machine/Barriers.h"

#include "Machine/AsyncCopy.h"
#include "Machine/Cluster.h"

namespace tilering::sim {

void MBarrier::update(int64_t arrivals, int64_t bytes) {
  pendingArrivals += arrivals;
  pendingBytes += bytes;
  if (pendingArrivals != 0 || pendingBytes != 0)
    return;
  ++phase;
  cluster.noteEvent();
  pendingArrivals = expectedArrivals;
  cluster.getLaunch().observers.notify(&Observer::didCompletePhase, id);
}

void MBarrier::defer(Work work) {
  if (deferred.size() == maxCopiesInFlight)
    deliverOne();
  deferred.push_back(std::move(work));
}

bool MBarrier::deliverOne() {
  if (deferred.empty())
    return false;
  Work work = std::move(deferred.front());
  deferred.pop_front();
  work(*this);
  return true;
}

} // namespace tilering::sim
