//===- Mma.cpp - Matrix instructions of one warp --------------------------===//

#include "Instructions/Decoder.h"
#include "Machine/MatrixTile.h"

#include <cmath>

using namespace llvm;

namespace tilering::sim {

using enum Type;

//===----------------------------------------------------------------------===//
// Moving 8x8 matrices
//===----------------------------------------------------------------------===//

constexpr unsigned matrixRowBytes = 16;

/// Transposes an 8x8 matrix of which each lane holds two neighbours in a row.
static Row transpose(const Row &matrix) {
  Row transposed;
  for (unsigned lane = 0; lane < warpSize; ++lane) {
    auto get = [&, column = lane / 4](unsigned row) {
      return (matrix[(4 * row) + (column / 2)] >> (16 * (column % 2))) & 0xFFFF;
    };
    unsigned first = 2 * (lane % 4);
    transposed[lane] = get(first) | (get(first + 1) << 16);
  }
  return transposed;
}

namespace {
/// The modifiers of `ldmatrix` and `stmatrix`.
struct MatrixTransfer {
  explicit MatrixTransfer(Decoder &decoder)
      : count(
            decoder.expectChoice<unsigned>({{"x1", 1}, {"x2", 2}, {"x4", 4}})),
        transposes(decoder.accept("trans")),
        space(decoder.acceptSpace({Space::Generic, Space::Shared})) {
    decoder.expectSyncAligned();
    decoder.expect("m8n8");
    decoder.expectType({B16});
  }

  unsigned count;
  bool transposes;
  Space space;
};

/// The rows that the first lanes point to, eight for each matrix.
using MatrixRows = std::array<uint8_t *, warpSize>;
} // namespace

static Expected<MatrixRows> accessRows(Warp &warp, const Address &address,
                                       unsigned numMatrices, Access kind) {
  MatrixRows rows = {};
  for (unsigned lane = 0; lane < 8 * numMatrices; ++lane) {
    Location location = warp.locate(address, lane);
    if (location.space != Space::Shared)
      return warp.fault(lane, CUDA_ERROR_INVALID_ADDRESS_SPACE,
                        "a matrix must be in shared memory");
    if (Error error =
            warp.access(lane, location, matrixRowBytes, matrixRowBytes, kind)
                .moveInto(rows[lane]))
      return error;
  }
  return rows;
}

static uint8_t *getWord(const MatrixRows &rows, size_t matrix, size_t lane) {
  return rows[(8 * matrix) + (lane / 4)] + (4 * (lane % 4));
}

static Action decodeLdmatrix(Decoder &decoder) {
  MatrixTransfer form(decoder);
  SmallVector<Register> results = decoder.results(B32, form.count);
  Address address = decoder.address(form.space);
  return [=](Warp &warp, LaneMask) -> Error {
    Expected<MatrixRows> rows =
        accessRows(warp, address, form.count, Access::Read);
    if (!rows)
      return rows.takeError();
    for (auto [matrix, result] : enumerate(results)) {
      for (auto [lane, word] : enumerate(warp[result]))
        word = loadBits(getWord(*rows, matrix, lane), 4);
      if (form.transposes)
        warp[result] = transpose(warp[result]);
    }
    return Error::success();
  };
}

static Action decodeStmatrix(Decoder &decoder) {
  MatrixTransfer form(decoder);
  Address address = decoder.address(form.space);
  SmallVector<Source> values = decoder.sources(B32, form.count);
  return [=](Warp &warp, LaneMask) -> Error {
    Expected<MatrixRows> rows =
        accessRows(warp, address, form.count, Access::Write);
    if (!rows)
      return rows.takeError();
    for (auto [matrix, value] : enumerate(values)) {
      Row words =
          form.transposes ? transpose(warp[value.reg]) : warp[value.reg];
      for (auto [lane, word] : enumerate(words))
        storeBits(getWord(*rows, matrix, lane), word, 4);
    }
    return Error::success();
  };
}

static Action decodeMovmatrix(Decoder &decoder) {
  decoder.expectSyncAligned();
  decoder.expect("m8n8");
  decoder.expect("trans");
  decoder.expectType({B16});
  Register result = decoder.result(B32);
  Source matrix = decoder.source(B32);
  return [=](Warp &warp, LaneMask) {
    warp[result] = transpose(warp[matrix.reg]);
    return Error::success();
  };
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

namespace {
struct MmaOperands {
  /// Registers of A alternate between this many groups of eight rows.
  unsigned numRowGroups;
  SmallVector<Register> d;
  SmallVector<Source> a;
  SmallVector<Source> b;
  SmallVector<Source> c;
};
} // namespace

static Action multiplyDoubles(MmaOperands operands) {
  return [operands = std::move(operands)](Warp &warp, LaneMask) {
    auto get = [&](const Source &source, size_t lane) {
      return bit_cast<double>(warp[source.reg][lane]);
    };
    std::array<Row, 4> sums;
    for (auto [index, addend] : enumerate(operands.c)) {
      for (size_t lane = 0; lane < warpSize; ++lane) {
        size_t column = (2 * (lane % 4)) + (index % 2);
        double sum = get(addend, lane);
        for (size_t k = 0; k < 4 * operands.b.size(); ++k) {
          const Source &a =
              operands.a[(k / 4 * operands.numRowGroups) + (index / 2)];
          sum = std::fma(get(a, alignDown(lane, 4) + (k % 4)),
                         get(operands.b[k / 4], (4 * column) + (k % 4)), sum);
        }
        sums[index][lane] = encodeFloat(sum, F64);
      }
    }
    for (auto [result, sum] : zip(operands.d, sums))
      warp[result] = sum;
    return Error::success();
  };
}

static Action multiplyTile(MmaOperands operands, Type aType, Type bType,
                           unsigned depth, AccumulatorFormat format) {
  return [=, operands = std::move(operands), aReader = ElementReader(aType),
          bReader = ElementReader(bType)](Warp &warp, LaneMask) {
    PanelPair a;
    if (operands.numRowGroups == 1)
      a[1] = {};
    for (auto [index, source] : enumerate(operands.a))
      aReader.readFragment(warp[source.reg], index / operands.numRowGroups,
                           a[index % operands.numRowGroups]);
    Panel b;
    for (auto [index, source] : enumerate(operands.b))
      bReader.readFragment(warp[source.reg], index, b);

    std::array<Row, 4> sums;
    for (auto [sum, addend] : zip(sums, operands.c))
      sum = warp[addend.reg];
    format.accumulate(multiply(a, b, depth),
                      MutableArrayRef(sums).take_front(operands.c.size()));
    for (auto [result, sum] : zip(operands.d, sums))
      warp[result] = sum;
    return Error::success();
  };
}

static bool isMmaShape(Dim3 shape, Type type) {
  auto [m, n, k] = shape;
  uint64_t rowBits = uint64_t{k} * getBitWidth(type);
  if (n != tileColumns)
    return false;
  if (type == F64)
    return m == 8 ? k == 4 : m == 16 && (k == 4 || k == 8 || k == 16);
  if (m == 8)
    return !isFloat(type) && rowBits == 128;
  return m == 16 && (rowBits == 128 || rowBits == 256);
}

static Action decodeMma(Decoder &decoder) {
  if (decoder.acceptAny({"sp", "sp::ordered_metadata", "block_scale"}))
    return decoder.fail("the simulator does not model sparsity or scaling");
  decoder.expectSyncAligned();
  decoder.expect("row");
  decoder.expect("col");
  decoder.accept("kind::f8f6f4");
  Dim3 shape = decoder.expectMatrixShape();
  Type sumType = decoder.expectType({F32, F16, S32, F64});
  Type aType =
      decoder.expectType({F16, BF16, TF32, E4M3, E5M2, S8, U8, S4, U4, F64});
  Type bType = decoder.expectType(getPartnerTypes(aType));
  decoder.expectType({sumType});
  if (!canAccumulate(sumType, aType) || !isMmaShape(shape, aType))
    return decoder.fail("the shape and the types do not go together");
  AccumulatorFormat format{sumType,
                           sumType == S32 && decoder.accept("satfinite")};

  auto [m, n, k] = shape;
  Type word = aType == F64 ? F64 : B32;
  auto countRegisters = [&](unsigned elements, Type type) {
    return elements * getBitWidth(type) / (warpSize * getBitWidth(word));
  };
  MmaOperands operands{m / 8,
                       decoder.results(word, countRegisters(m * n, sumType)),
                       decoder.sources(word, countRegisters(m * k, aType)),
                       decoder.sources(word, countRegisters(n * k, bType)),
                       decoder.sources(word, countRegisters(m * n, sumType))};
  if (aType == F64)
    return multiplyDoubles(std::move(operands));
  return multiplyTile(std::move(operands), aType, bType, k, format);
}

void addMmaInstructions(InstructionSet &set) {
  set["ldmatrix"] = decodeLdmatrix;
  set["stmatrix"] = decodeStmatrix;
  set["movmatrix"] = decodeMovmatrix;
  set["mma"] = decodeMma;
}

} // namespace tilering::sim
