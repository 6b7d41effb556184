//===- Movement.cpp - From one register layout to another -----------------===//

#include "tilering/Layout/Movement.h"

#include "tilering/Chip/Chip.h"
#include "tilering/Layout/SharedAccess.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <map>

using namespace llvm;
using namespace tilering;

static bool haveSameThreads(const Layout &lhs, const Layout &rhs) {
  return lhs.getSize(Axis::Lane) == rhs.getSize(Axis::Lane) &&
         lhs.getSize(Axis::Warp) == rhs.getSize(Axis::Warp);
}

/// Returns true if `holds` does for each lane and warp of `layout`.
static bool holdsInAllThreads(const Layout &layout,
                              function_ref<bool(int64_t, int64_t)> holds) {
  for (int64_t warp : seq(layout.getSize(Axis::Warp)))
    for (int64_t lane : seq(layout.getSize(Axis::Lane)))
      if (!holds(lane, warp))
        return false;
  return true;
}

//===----------------------------------------------------------------------===//
// Renaming
//===----------------------------------------------------------------------===//

std::optional<SmallVector<int64_t>>
tilering::mapRegisters(ArrayRef<const Layout *> sources, const Layout &to,
                       function_ref<Origin(Coordinates)> getOrigin) {
  // The first thread proposes the map, and all the others must agree.
  std::map<std::pair<size_t, Coordinates>, int64_t> holders;
  SmallVector<int64_t> firstRegisters = {0};
  for (auto [index, source] : enumerate(sources)) {
    if (!haveSameThreads(*source, to))
      return std::nullopt;
    int64_t numRegisters = source->getSize(Axis::Register);
    for (int64_t reg : seq(numRegisters))
      holders.try_emplace({index, source->apply({{reg}})}, reg);
    firstRegisters.push_back(firstRegisters.back() + numRegisters);
  }

  SmallVector<int64_t> registers;
  for (int64_t reg : seq(to.getSize(Axis::Register))) {
    Origin first = getOrigin(to.apply({{reg}}));
    auto holder = holders.find({first.source, first.element});
    auto agrees = [&](int64_t lane, int64_t warp) {
      Origin origin = getOrigin(to.apply({{reg, lane, warp}}));
      return origin.source == first.source &&
             origin.element ==
                 sources[first.source]->apply({{holder->second, lane, warp}});
    };
    if (holder == holders.end() || !holdsInAllThreads(to, agrees))
      return std::nullopt;
    registers.push_back(firstRegisters[first.source] + holder->second);
  }
  return registers;
}

std::optional<SmallVector<int64_t>> tilering::mapRegisters(const Layout &from,
                                                           const Layout &to) {
  if (from == to)
    return to_vector(seq(to.getSize(Axis::Register)));
  return mapRegisters({&from}, to, [](Coordinates element) {
    return Origin{0, std::move(element)};
  });
}

//===----------------------------------------------------------------------===//
// Shuffles
//===----------------------------------------------------------------------===//

std::optional<Shuffle> tilering::planShuffle(const Layout &from,
                                             const Layout &to) {
  if (!haveSameThreads(from, to))
    return std::nullopt;
  auto find = [&](int64_t reg, int64_t lane) {
    return from.locate(to.apply({{reg, lane}}));
  };

  // Single bits of the first warp propose the plan, and all threads must agree.
  Shuffle shuffle;
  Position first = find(0, 0);
  for (int64_t bit = 1; bit < to.getSize(Axis::Lane); bit *= 2) {
    Position position = find(0, bit);
    shuffle.laneImages.push_back(position[Axis::Lane] ^ first[Axis::Lane]);
    if (position[Axis::Register] != first[Axis::Register])
      shuffle.choiceMask |= bit;
  }

  int64_t oddLane = shuffle.choiceMask & -shuffle.choiceMask;
  for (int64_t reg : seq(to.getSize(Axis::Register))) {
    Position even = find(reg, 0), odd = find(reg, oddLane);
    Shuffle::Source source{even[Axis::Lane],
                           {even[Axis::Register], odd[Axis::Register]}};
    auto agrees = [&](int64_t lane, int64_t warp) {
      int64_t other = source.laneOffset;
      for (auto [bit, image] : enumerate(shuffle.laneImages))
        other ^= (lane >> bit & 1) * image;
      int64_t choice = popcount<uint64_t>(lane & shuffle.choiceMask) % 2;
      return from.apply({{source.registers[choice], other, warp}}) ==
             to.apply({{reg, lane, warp}});
    };
    if (!holdsInAllThreads(to, agrees))
      return std::nullopt;
    shuffle.sources.push_back(source);
  }
  return shuffle;
}

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

static constexpr int64_t bankBytes = 4;
static constexpr int64_t lineBytes = bankBytes * threadsPerWarp;

static Coordinates combine(Coordinates lhs, const Coordinates &rhs) {
  for (auto [value, other] : zip_equal(lhs, rhs))
    value ^= other;
  return lhs;
}

namespace {
/// A subspace over F2 of the elements of an atom.
class Subspace {
public:
  bool contains(const Coordinates &vector) const {
    return all_of(reduce(vector), [](int64_t value) { return value == 0; });
  }

  /// Adds `vectors` in turn, while there are fewer than `dimension` bases.
  void extend(ArrayRef<Coordinates> vectors, size_t dimension = SIZE_MAX) {
    for (const Coordinates &vector : vectors) {
      if (bases.size() >= dimension || contains(vector))
        continue;
      echelon.push_back(reduce(vector));
      bases.push_back(vector);
    }
  }

  ArrayRef<Coordinates> getBases() const { return bases; }

private:
  Coordinates reduce(Coordinates vector) const {
    for (const Coordinates &row : echelon)
      vector = std::min(vector, combine(vector, row));
    return vector;
  }

  SmallVector<Coordinates, 0> bases, echelon;
};
} // namespace

static Layout withRegistersFirst(const Layout &layout,
                                 ArrayRef<Coordinates> first) {
  Bases bases = layout.getBases();
  auto &registers = bases[Axis::Register];
  erase_if(registers, [&](const Coordinates &basis) {
    return is_contained(first, basis);
  });
  registers.insert(registers.begin(), first.begin(), first.end());
  return layout.withBases(std::move(bases));
}

/// Two lanes conflict if their elements differ by a step that changes the line
/// of banks and not the bank. So those steps are chosen to complement both the
/// writers' lanes and the readers'.
Transit tilering::planTransit(const Layout &from, const Layout &to,
                              int64_t elementBytes) {
  Coordinates atom;
  SmallVector<Coordinates> units;
  SmallVector<Digit> digits;
  for (auto [dim, extent] : enumerate(from.getShape())) {
    atom.push_back(extent & -extent);
    digits.push_back({Axis::Offset, extent / atom.back(), dim});
    for (int64_t bit = 1; bit < atom.back(); bit *= 2)
      units.emplace_back(from.getRank(), 0)[dim] = bit;
  }
  auto countBits = [&](int64_t bytes) -> size_t {
    return Log2_64(std::max<int64_t>(bytes / elementBytes, 1));
  };

  Subspace word;
  for (const Coordinates &basis : from.getBases(Axis::Register))
    if (is_contained(to.getBases(Axis::Register), basis))
      word.extend(basis, countBits(maxVectorBytes));
  Layout writer = withRegistersFirst(from, word.getBases());
  Layout reader = withRegistersFirst(to, word.getBases());
  word.extend(units, countBits(bankBytes));

  // Wide accesses are served a part of the warp at a time.
  Subspace written = word, read = word;
  size_t lanes = countBits(lineBytes) - word.getBases().size();
  written.extend(from.getBases(Axis::Lane).take_front(lanes));
  read.extend(to.getBases(Axis::Lane).take_front(lanes));
  written.extend(units, countBits(lineBytes));
  read.extend(units, countBits(lineBytes));

  while (written.getBases().size() < units.size()) {
    auto findOutside = [&](const Subspace &space) {
      return *find_if_not(units,
                          [&](auto &unit) { return space.contains(unit); });
    };
    Coordinates unwritten = findOutside(written), unread = findOutside(read);
    Coordinates step = !read.contains(unwritten)   ? unwritten
                       : !written.contains(unread) ? unread
                                                   : combine(unwritten, unread);
    written.extend(step);
    read.extend(step);
  }

  Bases bases;
  append_range(bases[Axis::Offset], written.getBases());
  return {std::move(writer), std::move(reader),
          Layout(std::move(atom), std::move(bases), digits)};
}
