//===- AsyncCopy.cpp - Copies that are in flight --------------------------===//

#include "Machine/AsyncCopy.h"

#include "Machine/Memory.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tilering::sim {

void AsyncCopy::addPiece(End destination, End source, uint32_t pieceSize) {
  if (pieceSize == 0)
    return;
  pieces.push_back({destination, source, pieceSize});
  size += pieceSize;
}

void AsyncCopy::poisonDestination() {
  if (reduction)
    return;
  for (const Piece &piece : pieces)
    fillWith({piece.destination.bytes, piece.size}, poison);
}

void AsyncCopy::readSource() {
  if (!data.empty())
    return;
  data.resize_for_overwrite(size);
  uint8_t *next = data.data();
  for (const Piece &piece : pieces) {
    if (piece.source.bytes)
      std::memcpy(next, piece.source.bytes, piece.size);
    else
      fillWith({next, piece.size}, fillPattern);
    next += piece.size;
  }
}

static void reduceInto(uint8_t *destination, ArrayRef<uint8_t> operands,
                       const Reduction &reduction) {
  unsigned width = getByteWidth(reduction.type);
  for (size_t at = 0; at < operands.size(); at += width) {
    uint64_t result = reduction.apply(loadBits(destination + at, width),
                                      loadBits(&operands[at], width));
    storeBits(destination + at, result, width);
  }
}

void AsyncCopy::finish() {
  readSource();
  const uint8_t *next = data.data();
  for (const Piece &piece : pieces) {
    if (reduction)
      reduceInto(piece.destination.bytes, {next, piece.size}, *reduction);
    else
      std::memcpy(piece.destination.bytes, next, piece.size);
    next += piece.size;
  }
}

void CopyQueue::issue(AsyncCopy copy) {
  if (copies.size() == maxCopiesInFlight)
    finish(numFinished + 1);
  copies.push_back({std::move(copy), numGroups});
}

void CopyQueue::commitGroup() { ++numGroups; }

uint64_t CopyQueue::countCopiesBefore(uint64_t newest) const {
  auto end = partition_point(copies, [&](const Entry &entry) {
    return numGroups - entry.group > newest;
  });
  return numFinished + (end - copies.begin());
}

void CopyQueue::read(uint64_t count) {
  for (; numRead < count; ++numRead)
    copies[numRead - numFinished].copy.readSource();
}

void CopyQueue::finish(uint64_t count) {
  read(count);
  for (; numFinished < count; ++numFinished) {
    copies.front().copy.finish();
    copies.pop_front();
  }
}

} // namespace tilering::sim
