//===- Statistics.cpp - Counts the work of each source line ---------------===//

#include "Profile/Statistics.h"

#include "Machine/TextTable.h"
#include "Machine/Warp.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilering::sim {

constexpr unsigned numBanks = 32;
constexpr unsigned bankBytes = 4;

namespace {
struct Counts {
  void operator+=(const Counts &other) {
    instructions += other.instructions;
    globalBytes += other.globalBytes;
    sharedBytes += other.sharedBytes;
    bankConflicts += other.bankConflicts;
  }
  void addBytes(Space space, uint64_t size) {
    if (isShared(space))
      sharedBytes += size;
    else if (space == Space::Global)
      globalBytes += size;
  }
  TextTable::Cells render(std::string name) const {
    return {std::move(name), utostr(instructions), utostr(globalBytes),
            utostr(sharedBytes), utostr(bankConflicts)};
  }

  uint64_t instructions = 0;
  uint64_t globalBytes = 0;
  uint64_t sharedBytes = 0;
  uint64_t bankConflicts = 0;
};

class Statistics final : public Observer {
public:
  Statistics(const Kernel &kernel, raw_ostream &os)
      : kernel(kernel), os(os), counts(kernel.instructions.size()) {}

  void willExecute(Warp &warp, const Instruction &, LaneMask) override {
    ++getCounts(warp).instructions;
    wave.reset();
  }
  void didAccess(Warp &warp, const ThreadAccess &access) override {
    getCounts(warp).addBytes(access.location.space, access.size);
    if (isShared(access.location.space))
      useBanks(warp, access.lane, access.location.address, access.size);
  }
  void willIssueCopy(Warp &warp, const CopyIssue &issue) override;
  void willIssueProduct(Warp &warp, const ProductIssue &issue) override;
  void didEndLaunch() override;

private:
  /// Neighbouring lanes whose accesses together can fill all banks once.
  struct Wave {
    unsigned number;
    std::array<SmallVector<uint64_t, 2>, numBanks> wordsByBank;
    size_t numPasses = 1;
  };

  Counts &getCounts(const Warp &warp) {
    return counts[warp.getCurrentInstruction()];
  }
  void useBanks(const Warp &warp, unsigned lane, uint64_t address,
                unsigned size);

  const Kernel &kernel;
  raw_ostream &os;
  /// For each instruction.
  std::vector<Counts> counts;
  std::optional<Wave> wave;
};
} // namespace

/// A bank serves one word in each pass. A conflict is a pass after the first.
void Statistics::useBanks(const Warp &warp, unsigned lane, uint64_t address,
                          unsigned size) {
  unsigned numWords = divideCeil(size, bankBytes);
  unsigned number = lane * numWords / numBanks;
  if (!wave || wave->number != number)
    wave.emplace(number);
  for (uint64_t word :
       seq(address / bankBytes, (address / bankBytes) + numWords)) {
    SmallVectorImpl<uint64_t> &words = wave->wordsByBank[word % numBanks];
    if (!is_contained(words, word))
      words.push_back(word);
    if (words.size() > wave->numPasses) {
      ++wave->numPasses;
      ++getCounts(warp).bankConflicts;
    }
  }
}

void Statistics::willIssueCopy(Warp &warp, const CopyIssue &issue) {
  const AsyncCopy &copy = issue.copy;
  for (const AsyncCopy::Piece &piece : copy.getPieces()) {
    getCounts(warp).addBytes(copy.getDestinationSpace(), piece.size);
    if (std::optional<Location> source = copy.getSource(piece))
      getCounts(warp).addBytes(source->space, piece.size);
  }
  if (issue.completion == CopyIssue::Completion::PlainGroup)
    useBanks(warp, issue.lane, copy.getPieces().front().destination.address,
             copy.getSize());
}

/// The warps of a warpgroup read their own rows of A, and B together.
void Statistics::willIssueProduct(Warp &warp, const ProductIssue &issue) {
  size_t chunks = issue.a.chunks.size();
  if (warp.getIndex() % warpsPerWarpgroup == 0)
    chunks += issue.b.chunks.size();
  getCounts(warp).sharedBytes += chunks * SharedMatrix::chunkBytes;
}

void Statistics::didEndLaunch() {
  // By file and line. Instructions without a source line come last.
  std::map<std::tuple<bool, StringRef, unsigned>, Counts> lines;
  Counts total;
  for (auto [instruction, count] : zip_equal(kernel.instructions, counts)) {
    if (count.instructions == 0)
      continue;
    const ptx::SourcePosition &position = instruction.origin.position;
    auto file = kernel.files.find(position.file);
    if (position.line != 0 && file != kernel.files.end())
      lines[{false, file->second, position.line}] += count;
    else
      lines[{true, "", kernel.files.empty() ? instruction.line : 0}] += count;
    total += count;
  }
  TextTable table({"line", "instructions", "global bytes", "shared bytes",
                   "bank conflicts"});
  for (const auto &[place, count] : lines) {
    auto [isPTX, file, line] = place;
    std::string name = (isPTX ? "PTX line " : file.str() + ":") + utostr(line);
    table.addRow(count.render(line == 0 ? "no source line" : name));
  }
  table.addRow(total.render("total"));
  os << "statistics of kernel '" << kernel.name << "'" << table.render()
     << '\n';
}

void addStatistics(const Launch &launch, raw_ostream &os) {
  launch.observers.add(std::make_unique<Statistics>(launch.kernel, os));
}

} // namespace tilering::sim
