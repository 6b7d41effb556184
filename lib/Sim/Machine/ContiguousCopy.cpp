//===- ContiguousCopy.cpp - Moves a range of bytes ------------------------===//

#include "Machine/ContiguousCopy.h"

using namespace llvm;

namespace tilering::sim {

Expected<AsyncCopy> ContiguousCopy::plan(Warp &warp, unsigned lane) const {
  Expected<uint8_t *> destination =
      warp.access(lane, to, size, alignment, Access::Write);
  if (!destination)
    return destination.takeError();
  AsyncCopy copy(to.space, from.space);
  AsyncCopy::End start{*destination, to.address};
  if (readSize > 0) {
    Expected<uint8_t *> source =
        warp.access(lane, from, readSize, alignment, Access::Read);
    if (!source)
      return source.takeError();
    copy.addPiece(start, {*source, from.address}, readSize);
  }
  copy.addPiece(start + readSize, {}, size - readSize);
  return copy;
}

} // namespace tilering::sim
