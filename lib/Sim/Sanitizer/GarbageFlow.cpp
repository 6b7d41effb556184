//===- GarbageFlow.cpp - Carries garbage through arithmetic ---------------===//
//
// A byte of a result is garbage if it changes when the instruction is tried
// with other values in the garbage bytes of its operands. That needs no rule
// for each instruction, and still lets a mask, a select or a shuffle discard
// garbage.
//
//===----------------------------------------------------------------------===//

#include "Sanitizer/GarbageFlow.h"

#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace tilering::sim {

//===----------------------------------------------------------------------===//
// Computations
//===----------------------------------------------------------------------===//

/// In every type: zero, a NaN or -1, and large numbers of both signs.
constexpr std::array<uint64_t, 4> uniformTrials = {
    0, UINT64_MAX, 0x7B7B'7B7B'7B7B'7B7B, 0xFA84'FA84'FA84'FA84};
/// These differ between operands, so that garbage cannot cancel out.
constexpr unsigned numScrambledTrials = 2;

static uint64_t getTrialBits(unsigned trial, Register reg, unsigned lane) {
  if (trial < uniformTrials.size())
    return uniformTrials[trial];
  return xxh3_64bits(ArrayRef<uint8_t>(
      {static_cast<uint8_t>(trial), static_cast<uint8_t>(lane),
       static_cast<uint8_t>(reg), static_cast<uint8_t>(reg >> 8)}));
}

static uint64_t expandToBits(uint8_t bytes) {
  uint64_t bits = 0;
  for (unsigned index : eachLane(bytes))
    bits |= uint64_t{0xFF} << (8 * index);
  return bits;
}

static uint8_t getNonzeroBytes(uint64_t bits) {
  uint8_t bytes = 0;
  for (unsigned index = 0; bits; ++index, bits >>= 8)
    bytes |= (static_cast<uint8_t>(bits) != 0) << index;
  return bytes;
}

/// Returns the bits of each result that change with the garbage in `sources`.
static SmallVector<Row, 2> tryOut(Warp &warp, const Instruction &instruction,
                                  LaneMask lanes, ArrayRef<Register> sources,
                                  const WarpGarbage &garbage) {
  SaveAndRestore mute(warp.getBlock().getLaunch().observers.isMuted, true);
  SmallVector<std::pair<Register, Row>, 4> saved;
  for (Register reg : concat<const Register>(sources, instruction.writes))
    saved.emplace_back(reg, warp[reg]);
  SmallVector<Row, 2> first;
  SmallVector<Row, 2> changes(instruction.writes.size(), Row{});
  for (unsigned trial = 0; trial < uniformTrials.size() + numScrambledTrials;
       ++trial) {
    SaveAndRestore carries(warp.carries);
    for (Register reg : sources) {
      const RegisterGarbage &source = *garbage.find(reg);
      for (unsigned lane : eachLane(source.lanes)) {
        uint64_t &bits = warp[reg][lane];
        bits ^= (bits ^ getTrialBits(trial, reg, lane)) &
                expandToBits(source.bytes[lane]);
      }
    }
    // If the real values are at fault too, the real execution says so.
    consumeError(instruction.action(warp, lanes));
    for (auto [index, reg] : enumerate(instruction.writes)) {
      if (trial == 0)
        first.push_back(warp[reg]);
      for (unsigned lane = 0; lane < warpSize; ++lane)
        changes[index][lane] |= first[index][lane] ^ warp[reg][lane];
    }
    for (const auto &[reg, row] : saved)
      warp[reg] = row;
  }
  return changes;
}

void flowThroughComputation(Warp &warp, const Instruction &instruction,
                            LaneMask lanes, WarpGarbage &garbage) {
  const Kernel &kernel = warp.getBlock().getLaunch().kernel;
  auto isPredicate = [&](Register reg) {
    return kernel.registerWidths[reg] == getBitWidth(Type::Pred);
  };
  auto sources =
      to_vector(make_filter_range(instruction.reads, [&](Register reg) {
        return garbage.find(reg, lanes);
      }));
  if (sources.empty()) {
    for (Register reg : instruction.writes)
      garbage.clean(reg, lanes);
    return;
  }
  // A lane without garbage of its own can get that of another.
  const RegisterGarbage &first = *garbage.find(sources.front());
  std::array<GarbageOrigin, warpSize> origins;
  origins.fill(first.origins[getFirstLane(first.lanes & lanes)]);
  LaneMask lanesWithGarbageNumbers = 0;
  for (Register reg : sources) {
    const RegisterGarbage &source = *garbage.find(reg);
    for (unsigned lane : eachLane(source.lanes))
      origins[lane] = source.origins[lane];
    lanesWithGarbageNumbers |= isPredicate(reg) ? 0 : source.lanes;
  }

  SmallVector<Row, 2> changes =
      tryOut(warp, instruction, lanes, sources, garbage);
  for (auto [reg, change] : zip_equal(instruction.writes, changes)) {
    // No few trials would hit the one value that a comparison asks for.
    if (isPredicate(reg) && !instruction.rendezvous)
      for (unsigned lane : eachLane(lanesWithGarbageNumbers))
        change[lane] = 1;
    garbage.clean(reg, lanes);
    for (unsigned lane : eachLane(lanes))
      garbage.add(reg, lane, origins[lane], getNonzeroBytes(change[lane]));
  }
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// The rows of A or the columns of B that hold garbage.
using Lines = SmallDenseMap<unsigned, GarbageOrigin, 1>;

static Lines findGarbage(Warp &warp, const SharedMatrix &matrix,
                         const MemoryGarbage &memory) {
  constexpr unsigned transposedElementBytes = 2;
  Lines lines;
  for (auto [index, chunk] : enumerate(matrix.chunks)) {
    Location start = warp.getBlock().locateSharedBytes(chunk);
    if (!memory.mayBeIn(start, SharedMatrix::chunkBytes))
      continue;
    size_t firstLine = index / SharedMatrix::chunksPerPanel * tileColumns;
    for (unsigned offset = 0; offset < SharedMatrix::chunkBytes; ++offset) {
      if (auto found = memory.read(Site(warp, 0), start + offset))
        lines.try_emplace(firstLine + (matrix.isTransposed
                                           ? offset / transposedElementBytes
                                           : index % tileColumns),
                          *found);
    }
  }
  return lines;
}

void flowThroughProduct(Warp &warp, const ProductIssue &issue,
                        const MemoryGarbage &memory, WarpGarbage &garbage) {
  const WgmmaForm &form = issue.form;
  Lines rows = findGarbage(warp, issue.a, memory);
  Lines columns = findGarbage(warp, issue.b, memory);
  if (rows.empty() && columns.empty() && garbage.isEmpty())
    return;
  for (auto [index, reg] : enumerate(form.aFragment))
    if (const RegisterGarbage *words = garbage.find(reg))
      for (unsigned lane : eachLane(words->lanes))
        rows.try_emplace((index % 2 * 8) + (lane / 4), words->origins[lane]);

  // A lane holds two neighbours in a row, and the same eight rows below.
  constexpr unsigned elementsPerTile = 4;
  unsigned perTile = form.accumulatorFormat.getRegistersPerTile();
  unsigned perRegister = elementsPerTile / perTile;
  for (auto [index, reg] : enumerate(form.accumulators)) {
    garbage.clean(reg, ~issue.accumulating);
    for (unsigned part = 0; part < perRegister; ++part) {
      unsigned element = (index % perTile * perRegister) + part;
      unsigned size = sizeof(uint32_t) / perRegister;
      auto spread = [&](const Lines &lines, unsigned line, unsigned lane) {
        if (auto found = lines.find(line); found != lines.end())
          garbage.add(reg, lane, found->second,
                      maskTrailingOnes<unsigned>(size) << (part * size));
      };
      for (unsigned lane = 0; lane < warpSize; ++lane) {
        spread(rows, (element / 2 * 8) + (lane / 4), lane);
        spread(columns,
               (index / perTile * tileColumns) + (2 * (lane % 4)) +
                   (element % 2),
               lane);
      }
    }
  }
}

} // namespace tilering::sim
