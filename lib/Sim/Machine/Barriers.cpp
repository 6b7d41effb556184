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
}

void MBarrier::defer(Signal signal) {
  if (deferred.size() == maxCopiesInFlight)
    deliverOne();
  deferred.push_back(std::move(signal));
}

bool MBarrier::deliverOne() {
  if (deferred.empty())
    return false;
  deferred.front()(*this);
  deferred.pop_front();
  return true;
}

} // namespace tilering::sim
