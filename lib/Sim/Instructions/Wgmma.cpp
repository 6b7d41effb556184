//===- Wgmma.cpp - Matrix instructions of a warpgroup ---------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Block.h"
#include "Machine/TensorMap.h"

using namespace llvm;

namespace tilering::sim {

using enum Type;

/// Hopper sums fp8 products in fewer bits than f32 has. The ISA does not say
/// how many, so this is an assumption.
constexpr unsigned fp8SumPrecision = 14;

namespace {
struct MatrixDescriptor {
  explicit MatrixDescriptor(uint64_t bits)
      : start(getBytes(bits)), leadingOffset(getBytes(bits >> 16)),
        strideOffset(getBytes(bits >> 32)), baseOffset((bits >> 49) % 8),
        width(std::array{16, 128, 64, 32}[bits >> 62]) {}

  static uint64_t getBytes(uint64_t field) { return field % (1 << 14) * 16; }

  /// Returns the address of `row` of the core matrix that is the `panel`th
  /// along m or n and the `half`th along k.
  uint64_t locate(bool isTransposed, uint64_t panel, uint64_t half,
                  uint64_t row) const {
    uint64_t offset = row * width;
    if (width == 16) {
      offset += (panel * strideOffset) + (half * leadingOffset);
    } else if (!isTransposed) {
      offset += (panel * strideOffset) + (half * 16);
    } else {
      uint64_t along = panel * 16;
      offset += (along / width * leadingOffset) + (along % width) +
                (half * strideOffset);
    }
    return swizzle(start + offset, width, baseOffset);
  }

  uint64_t start;
  uint64_t leadingOffset;
  uint64_t strideOffset;
  uint64_t baseOffset;
  /// Of the swizzle, or 16 for none.
  uint64_t width;
};

struct SharedOperand {
  Expected<SharedMatrix> select(Warp &warp, unsigned firstPanel,
                                unsigned numPanels) const;

  Source descriptor;
  bool isTransposed = false;
};
} // namespace

Expected<SharedMatrix> SharedOperand::select(Warp &warp, unsigned firstPanel,
                                             unsigned numPanels) const {
  Expected<uint64_t> bits =
      warp.readUniform(descriptor, allLanes, "a matrix descriptor");
  if (!bits)
    return bits.takeError();
  MatrixDescriptor layout(*bits);
  // A descriptor has no room for a rank.
  uint64_t base = getSharedBase(warp.getBlock().getRank());
  SharedMatrix matrix{.isTransposed = isTransposed,
                      .swizzleWidth = static_cast<unsigned>(layout.width)};
  matrix.chunks.reserve(size_t{numPanels} * SharedMatrix::chunksPerPanel);
  for (unsigned panel = firstPanel; panel < firstPanel + numPanels; ++panel) {
    for (unsigned chunk = 0; chunk < SharedMatrix::chunksPerPanel; ++chunk) {
      uint64_t address =
          base + layout.locate(isTransposed, panel, chunk / 8, chunk % 8);
      Expected<uint8_t *> bytes =
          warp.access(0, {Space::Shared, address}, 16, 16, Access::Read);
      if (!bytes)
        return bytes.takeError();
      matrix.chunks.push_back(*bytes);
    }
  }
  return matrix;
}

static void expectHopper(Decoder &decoder) {
  ptx::Target target = decoder.getTarget();
  if (target.computeCapability != 90 || target.suffix != "a")
    decoder.fail("expected the target sm_90a");
  decoder.expectSyncAligned(/*spansWarpgroup=*/true);
}

static Error checkWarpgroup(Warp &warp) {
  size_t end = alignTo(warp.getIndex() + 1, warpsPerWarpgroup);
  if (end <= warp.getBlock().getWarps().size())
    return Error::success();
  return warp.fault(0, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                    "the warpgroup has fewer than four warps");
}

/// Reads an immediate that is either `off` or `on`.
static bool expectSwitch(Decoder &decoder, int64_t off, int64_t on) {
  int64_t value = decoder.immediate();
  if (value != off && value != on)
    decoder.fail(formatv("expected {0} or {1}, but found {2}", off, on, value));
  return value == on;
}

static bool isWgmmaShape(Dim3 shape, Type type) {
  auto [m, n, k] = shape;
  unsigned step = isFloat(type) || n <= 24 ? 8 : 16;
  return m == 64 && n > 0 && n <= 256 && n % step == 0 &&
         k == 256 / getBitWidth(type);
}

static Action decodeMmaAsync(Decoder &decoder) {
  if (decoder.accept("sp"))
    return decoder.fail("the simulator does not model sparsity");
  expectHopper(decoder);
  decoder.setPurpose(Purpose::Product);
  Dim3 shape = decoder.expectMatrixShape();
  Type sumType = decoder.expectType({F32, F16, S32});
  Type aType = decoder.expectType({F16, BF16, TF32, E4M3, E5M2, S8, U8});
  WgmmaForm form{
      .aType = aType,
      .bType = decoder.expectType(getPartnerTypes(aType)),
      .accumulatorFormat = {sumType,
                            sumType == S32 && decoder.accept("satfinite")},
      .depth = shape[2]};
  if (!canAccumulate(sumType, aType) || !isWgmmaShape(shape, aType))
    return decoder.fail("the shape and the types do not go together");

  if (aType == E4M3 || aType == E5M2)
    form.accumulatorFormat.precision = fp8SumPrecision;

  unsigned numTiles = shape[1] / tileColumns;
  form.accumulators = decoder.results(
      B32, numTiles * form.accumulatorFormat.getRegistersPerTile());
  std::optional<SharedOperand> a;
  if (decoder.nextIs(ptx::Operand::Kind::Vector))
    form.aFragment = decoder.sourceRegisters(B32, 4);
  else
    a = {decoder.source(B64)};
  SharedOperand b{decoder.source(B64)};
  Source accumulates = decoder.source(Pred);
  if (isFloat(aType)) {
    form.isNegated = expectSwitch(decoder, 1, -1);
    form.isNegated ^= expectSwitch(decoder, 1, -1);
  }
  if (getBitWidth(aType) == 16) {
    if (a)
      a->isTransposed = expectSwitch(decoder, 0, 1);
    b.isTransposed = expectSwitch(decoder, 0, 1);
  }

  return [=](Warp &warp, LaneMask lanes) -> Error {
    if (Error error = checkWarpgroup(warp))
      return error;
    SharedMatrix aMatrix;
    SharedMatrix bMatrix;
    unsigned firstPanel = 2 * (warp.getIndex() % warpsPerWarpgroup);
    if (a)
      if (Error error = a->select(warp, firstPanel, 2).moveInto(aMatrix))
        return error;
    if (Error error = b.select(warp, 0, numTiles).moveInto(bMatrix))
      return error;
    warp.getBlock().addSteps(numTiles);
    LaneMask accumulating = warp.select(accumulates, lanes);
    warp.notify(&Observer::willIssueProduct,
                ProductIssue{form, aMatrix, bMatrix, accumulating});
    warp.getWgmmaQueue().issue(form, std::move(aMatrix), std::move(bMatrix),
                               accumulating);
    return Error::success();
  };
}

/// It orders accesses to registers, which the simulator never reorders.
static Action decodeFence(Decoder &decoder) {
  expectHopper(decoder);
  return [](Warp &warp, LaneMask) {
    warp.notify(&Observer::didFenceProducts);
    return Error::success();
  };
}

static Action decodeCommitGroup(Decoder &decoder) {
  expectHopper(decoder);
  return [](Warp &warp, LaneMask) {
    warp.getWgmmaQueue().commitGroup();
    return Error::success();
  };
}

namespace {
/// A product is one operation of four warps. Once any of them has waited for
/// it, all have read their operands, so one thread may release a buffer.
class ProductWait final : public Wait {
public:
  ProductWait(Warp &warp, uint64_t count) : warp(warp), count(count) {}

  bool tryToEnd() override { return warp.getWgmmaQueue().hasRetired(count); }
  bool advance() override {
    if (findLaggard())
      return false;
    for (Warp &member : getWarpgroup())
      member.getWgmmaQueue().compute(count);
    warp.getWgmmaQueue().retire(count);
    warp.notify(&Observer::didAwaitProducts, count);
    return true;
  }
  Description describe() const override {
    return {"a wgmma",
            formatv("its issue by warp {0}", findLaggard()->getIndex())};
  }

private:
  iterator_range<std::deque<Warp>::iterator> getWarpgroup() const {
    auto first = warp.getBlock().getWarps().begin() +
                 alignDown(warp.getIndex(), warpsPerWarpgroup);
    return {first, first + warpsPerWarpgroup};
  }

  Warp *findLaggard() const {
    for (Warp &member : getWarpgroup())
      if (member.getWgmmaQueue().getNumIssued() < count)
        return &member;
    return nullptr;
  }

  Warp &warp;
  uint64_t count;
};
} // namespace

static Action decodeWaitGroup(Decoder &decoder) {
  expectHopper(decoder);
  uint64_t newestGroups = decoder.immediate();
  return [=](Warp &warp, LaneMask lanes) {
    WgmmaQueue &queue = warp.getWgmmaQueue();
    uint64_t count = queue.countProductsBefore(newestGroups);
    if (!queue.hasRetired(count))
      warp.suspend(lanes, std::make_unique<ProductWait>(warp, count));
    else
      warp.notify(&Observer::didAwaitProducts, count);
    return Error::success();
  };
}

void addWgmmaInstructions(InstructionSet &set) {
  set["wgmma.mma_async"] = decodeMmaAsync;
  set["wgmma.fence"] = decodeFence;
  set["wgmma.commit_group"] = decodeCommitGroup;
  set["wgmma.wait_group"] = decodeWaitGroup;
}

} // namespace tilering::sim
