//===- AccessHistory.cpp - The accesses that may still race ---------------===//

#include "Sanitizer/AccessHistory.h"

#include "llvm/ADT/STLExtras.h"

#include <functional>

using namespace llvm;

namespace tilering::sim {

/// Of the accesses to a byte by clusters that have ended, so many reads and as
/// many strong writes are kept. All of them would make the time quadratic.
constexpr unsigned maxPastAccesses = 8;
constexpr size_t minSizeToCompact = 8;

/// No two accesses of one family race, unless it is `Mixed`.
enum Family : uint8_t { Mixed = 1, StrongGeneric = 2, StrongAsync = 4 };

static Family getFamily(const AccessRecord &access) {
  if (!access.traits.hasFullScope)
    return Mixed;
  return access.traits.isAsyncProxy ? StrongAsync : StrongGeneric;
}

ArrayRef<AccessRecord>
LineHistory::getRivals(const AccessRecord &access) const {
  Family family = getFamily(access);
  if ((!access.traits.writes && !hasStrongWrite) ||
      (family != Mixed && families == family))
    return {};
  return ArrayRef(records).drop_front(numWeakWrites);
}

void LineHistory::addWeakWrite(const AccessRecord &access) {
  for (AccessRecord &record : records)
    record.bytes &= ~access.bytes;
  erase_if(records, [](const AccessRecord &record) { return !record.bytes; });
  records.insert(records.begin(), access);
  numWeakWrites = count_if(records, std::mem_fn(&AccessRecord::isWeakWrite));
  if (numWeakWrites == records.size()) {
    hasStrongWrite = false;
    families = 0;
  }
}

namespace {
/// Counts accesses for each byte of a line, up to `maxPastAccesses`.
class ByteCounts {
public:
  /// Returns false if all of `bytes` have reached the limit before.
  bool tryToCount(ByteMask bytes) {
    ByteMask full = bytes;
    for (ByteMask &atLeast : levels)
      full &= std::exchange(atLeast, atLeast | full);
    return full != bytes;
  }

private:
  std::array<ByteMask, maxPastAccesses> levels = {};
};
} // namespace

void LineHistory::compact(uint32_t cluster,
                          function_ref<bool(uint32_t)> isSealed) {
  SmallDenseMap<uint64_t, LaneMask, 32> laterLanes;
  std::array<ByteCounts, 2> pastCounts;
  ByteMask sealed = 0;
  for (AccessRecord &record : reverse(drop_begin(records, numWeakWrites))) {
    const AccessRecord::Traits &traits = record.traits;
    if (record.stamp.cluster == cluster) {
      // An agent's accesses become known in the order of their issue.
      uint32_t kind =
          (record.bytes << 8) | (static_cast<unsigned>(traits.scope) << 3) |
          (traits.isAsyncProxy << 2) | (traits.observes << 1) | traits.writes;
      LaneMask &later = laterLanes[Make_64(kind, record.stamp.agent.bits)];
      record.stamp.lanes &= ~std::exchange(later, later | record.stamp.lanes);
    } else if (traits.scope == Scope::None && isSealed(record.stamp.cluster)) {
      if (!(record.bytes & ~std::exchange(sealed, sealed | record.bytes)))
        record.stamp.lanes = 0;
    } else if (!pastCounts[traits.writes].tryToCount(record.bytes)) {
      record.stamp.lanes = 0;
    }
  }
  readBySealedCluster = sealed;
  erase_if(records,
           [](const AccessRecord &record) { return !record.stamp.lanes; });
}

/// Lets `last` stand for `access` too, if it can.
static bool tryToMerge(AccessRecord &last, const AccessRecord &access) {
  Stamp &stamp = last.stamp;
  if (stamp.cluster != access.stamp.cluster ||
      stamp.agent != access.stamp.agent || last.traits != access.traits ||
      last.bytes != access.bytes)
    return false;
  if (stamp.lanes == access.stamp.lanes) {
    // The warps of a warpgroup issue a product at different times.
    if (stamp.time < access.stamp.time)
      last = access;
    return true;
  }
  if (stamp.time != access.stamp.time ||
      last.instruction != access.instruction || last.warp != access.warp)
    return false;
  stamp.lanes |= access.stamp.lanes;
  return true;
}

void LineHistory::add(const AccessRecord &access,
                      function_ref<bool(uint32_t)> isSealed) {
  if (access.isWeakWrite())
    return addWeakWrite(access);
  auto addsNothing = [&] {
    return access.traits.scope == Scope::None &&
           !(access.bytes & ~readBySealedCluster);
  };
  if (addsNothing())
    return;
  if (records.size() > numWeakWrites) {
    if (tryToMerge(records.back(), access))
      return;
    uint32_t cluster = access.stamp.cluster;
    if (records.back().stamp.cluster != cluster) {
      compact(cluster, isSealed);
      if (addsNothing())
        return;
    } else if (records.size() == records.capacity() &&
               records.size() >= minSizeToCompact) {
      compact(cluster, isSealed);
      records.reserve(2 * records.size());
    }
  }
  records.push_back(access);
  hasStrongWrite |= access.traits.writes;
  families |= getFamily(access);
}

void AccessHistory::turnToPage(uint64_t number) {
  std::unique_ptr<Page> &page = pages[number];
  if (!page)
    page = std::make_unique<Page>();
  lastPageNumber = number;
  lastPage = page.get();
}

} // namespace tilering::sim
