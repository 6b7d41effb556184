//===- OperandCheck.cpp - Finds operands that fit only by luck ------------===//

#include "Sanitizer/Checks.h"

using namespace llvm;

namespace tilering::sim {

namespace {
class OperandCheck final : public Observer {
public:
  explicit OperandCheck(const Launch &launch) : reporter(launch) {}

  void willIssueCopy(Warp &warp, const CopyIssue &issue) override {
    checkSwizzle(warp, issue.lane, issue.copy.getSwizzleWidth());
  }
  void willIssueProduct(Warp &warp, const ProductIssue &issue) override {
    checkSwizzle(warp, 0, std::max(issue.a.swizzleWidth, issue.b.swizzleWidth));
  }
  void willMultiplyTf32(Warp &warp, ArrayRef<Source> operands) override;

private:
  void checkSwizzle(const Warp &warp, unsigned lane, unsigned width);

  Reporter reporter;
};
} // namespace

void OperandCheck::checkSwizzle(const Warp &warp, unsigned lane,
                                unsigned width) {
  constexpr unsigned rowsPerPattern = 8;
  uint64_t declared = reporter.getLaunch().kernel.sharedAlignment;
  if (width > SharedMatrix::chunkBytes && declared < rowsPerPattern * width)
    reporter.warn(
        Assumption::SharedAlignment, Site(warp, lane),
        "this swizzle repeats every " + Twine(rowsPerPattern * width) +
            " bytes, but shared memory is declared with an alignment of only " +
            Twine(declared));
}

/// Unlike `wgmma`, `mma.sync` is not said to drop the low bits.
void OperandCheck::willMultiplyTf32(Warp &warp, ArrayRef<Source> operands) {
  for (const Source &operand : operands)
    for (unsigned lane = 0; lane < warpSize; ++lane)
      if (warp.read(operand, lane) & ~tf32Mask)
        return reporter.warn(
            Assumption::Tf32WithoutConversion, Site(warp, lane),
            "a tf32 operand holds plain f32 bits, which no cvt has rounded");
}

std::unique_ptr<Observer> makeOperandCheck(const Launch &launch) {
  return std::make_unique<OperandCheck>(launch);
}

} // namespace tilering::sim
