//===- Knowledge.cpp - What passes between threads ------------------------===//

#include "Sanitizer/Knowledge.h"

using namespace llvm;

namespace tilering::sim {

void Mailbox::enterCluster(uint32_t index) {
  if (std::exchange(cluster, index) == index)
    return;
  progress = {};
  forCluster = {};
  forBlocks.clear();
}

void Mailbox::post(const Knowledge &knowledge, unsigned rank, Scope scope) {
  if (forBlocks.size() <= rank)
    forBlocks.resize(rank + 1);
  forBlocks[rank].join(knowledge);
  if (scope >= Scope::Cluster)
    forCluster.join(knowledge);
  if (scope >= Scope::Grid)
    forGrid.join(knowledge);
}

Knowledge Mailbox::collect(unsigned rank, Scope scope) const {
  Knowledge knowledge = rank < forBlocks.size() ? forBlocks[rank] : Knowledge();
  if (scope >= Scope::Cluster)
    knowledge.join(forCluster);
  if (scope >= Scope::Grid)
    knowledge.join(forGrid);
  return knowledge;
}

} // namespace tilering::sim
