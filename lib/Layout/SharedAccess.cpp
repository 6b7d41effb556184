//===- SharedAccess.cpp - Moving a tile to or from registers --------------===//

#include "tilering/Layout/SharedAccess.h"

#include "tilering/Chip/Chip.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm;
using namespace tilering;
using Kind = SharedAccess::Kind;

/// A matrix of `ldmatrix` or `stmatrix` has this many rows, each of four words.
static constexpr int64_t matrixRows = 8;
static constexpr int64_t wordBytes = 4;

namespace {
/// The offset in shared memory of each register of each thread.
class OffsetTable {
public:
  OffsetTable(const Layout &registers, const Layout &shared)
      : numRegisters(registers.getSize(Axis::Register)),
        numThreads(registers.getSize(Axis::Warp) * threadsPerWarp) {
    for (int64_t reg : seq(numRegisters))
      for (int64_t thread : seq(numThreads))
        offsets.push_back(shared.locate(
            registers.apply({{reg, thread % threadsPerWarp,
                              thread / threadsPerWarp}}))[Axis::Offset]);
  }

  int64_t at(int64_t reg, int64_t thread) const {
    return offsets[reg * numThreads + thread];
  }

  const int64_t numRegisters;
  const int64_t numThreads;

private:
  SmallVector<int64_t> offsets;
};

/// Where an instruction finds the element of a register: `distance` elements
/// past the address that `thread` supplies.
struct Source {
  int64_t thread;
  int64_t distance;
};
} // namespace

/// Describes the instruction: what it moves for its register `reg` of `thread`.
/// A word has `packing` elements.
static Source getSource(Kind kind, int64_t packing, int64_t reg,
                        int64_t thread) {
  if (kind == Kind::Vector)
    return {thread, reg};
  int64_t lane = thread % threadsPerWarp;
  int64_t row = lane / 4, column = lane % 4 * packing + reg % packing;
  if (kind == Kind::TransposedMatrix)
    std::swap(row, column);
  return {thread - lane + reg / packing * matrixRows + row, column};
}

/// Returns the elements that threads must point at for an instruction to start
/// each of its runs at the right element.
static Layout getPointers(const Layout &registers, Kind kind, int64_t width,
                          int64_t packing) {
  Bases bases = registers.getBases();
  ArrayRef<Coordinates> moved =
      registers.getBases(Axis::Register).take_front(Log2_64(width));
  bases[Axis::Register].erase(bases[Axis::Register].begin(),
                              bases[Axis::Register].begin() + moved.size());
  if (kind == Kind::Vector)
    return registers.withBases(std::move(bases));

  // Three bits of the lane choose a row, and the other two a matrix.
  ArrayRef<Coordinates> lanes = registers.getBases(Axis::Lane);
  if (kind == Kind::Matrix)
    bases[Axis::Lane] = {lanes[2], lanes[3], lanes[4]};
  else
    bases[Axis::Lane] = {moved[0], lanes[0], lanes[1]};
  append_range(bases[Axis::Lane], moved.drop_front(Log2_64(packing)));
  bases[Axis::Lane].resize(lanes.size(), Coordinates(registers.getRank(), 0));
  return registers.withBases(std::move(bases));
}

/// Groups the instructions whose addresses differ by the same amount in every
/// thread.
static SmallVector<SharedAccess::Address>
findAddresses(const OffsetTable &pointers) {
  std::map<SmallVector<int64_t>, int64_t> anchors;
  SmallVector<SharedAccess::Address> addresses;
  for (int64_t index : seq(pointers.numRegisters)) {
    SmallVector<int64_t> pattern;
    for (int64_t thread : seq(pointers.numThreads))
      pattern.push_back(pointers.at(index, thread) - pointers.at(index, 0));
    int64_t anchor =
        anchors.try_emplace(std::move(pattern), index).first->second;
    addresses.push_back(
        {anchor, pointers.at(index, 0) - pointers.at(anchor, 0)});
  }
  return addresses;
}

SharedAccess tilering::planSharedAccess(const Layout &registers,
                                        const Layout &shared,
                                        int64_t elementBytes,
                                        Direction direction, bool onlyVectors) {
  OffsetTable wanted(registers, shared);
  int64_t packing = wordBytes / elementBytes;
  auto attempt = [&](Kind kind, int64_t width) -> std::optional<SharedAccess> {
    Layout pointers = getPointers(registers, kind, width, packing);
    OffsetTable given(pointers, shared);
    int64_t run = kind == Kind::Vector ? width : maxVectorBytes / elementBytes;
    for (int64_t reg : seq(wanted.numRegisters)) {
      for (int64_t thread : seq(wanted.numThreads)) {
        Source source = getSource(kind, packing, reg % width, thread);
        int64_t start = given.at(reg / width, source.thread);
        if (start % run || start + source.distance != wanted.at(reg, thread))
          return std::nullopt;
      }
    }
    return SharedAccess{kind, width, std::move(pointers), findAddresses(given)};
  };

  // All lanes take part in `stmatrix`, so it cannot leave out repeated ones.
  bool mayUseMatrix =
      !onlyVectors && elementBytes <= wordBytes &&
      (direction == Direction::Read || !registers.getRepeatedBits(Axis::Lane));
  auto exists = [&](Kind kind, int64_t width) {
    return kind == Kind::Vector ||
           (mayUseMatrix && width >= packing &&
            (kind == Kind::Matrix || elementBytes == 2));
  };
  int64_t widest =
      std::min(maxVectorBytes / elementBytes,
               int64_t{1} << registers.getBases(Axis::Register).size());
  for (int64_t width = widest; width > 1; width /= 2)
    for (Kind kind : {Kind::Vector, Kind::Matrix, Kind::TransposedMatrix})
      if (exists(kind, width))
        if (std::optional<SharedAccess> access = attempt(kind, width))
          return std::move(*access);
  return {Kind::Vector, 1, registers, findAddresses(wanted)};
}
