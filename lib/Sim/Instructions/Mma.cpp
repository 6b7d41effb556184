//===- Mma.cpp - Matrix instructions of one warp --------------------------===//

#include "Instructions/Decoder.h"
#include "Machine/Block.h"
#include "Machine/MatrixTile.h"

#include <cmath>

using namespace llvm;

namespace tilering::sim {

using enum Type;

//===----------------------------------------------------------------------===//
// Moving matrices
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
/// The rows of 16 bytes that the first lanes point to.
using MatrixRows = std::array<uint8_t *, warpSize>;

/// The modifiers of `ldmatrix` and `stmatrix`.
class MatrixTransfer {
public:
  MatrixTransfer(Decoder &decoder, Access kind);

  Expected<MatrixRows> accessRows(Warp &warp, const Address &address) const;
  /// Tells the observers of each row.
  void announceRows(Warp &warp, const MatrixRows &rows,
                    ArrayRef<Register> registers, bool changesNothing) const;

  /// Calls `move(row, offset, size, shift)` for each element in a lane's
  /// `index`th register, in which it starts at bit `shift`.
  template <typename Move>
  void forEachElement(size_t index, size_t lane, Move move) const {
    size_t group = lane / 4;
    size_t turn = lane % 4;
    if (!transposes)
      return move((8 * index) + group, 4 * turn, 4, 0);
    if (!hasBytes) {
      for (size_t half = 0; half < 2; ++half)
        move((8 * index) + (2 * turn) + half, 2 * group, 2, 16 * half);
      return;
    }
    for (size_t byte = 0; byte < 4; ++byte) {
      bool isLoad = kind == Access::Read;
      size_t row = isLoad ? (16 * (index / 2)) + (4 * turn) + byte
                          : (8 * index) + (2 * turn) + (byte % 2);
      move(row, group + (8 * (isLoad ? index % 2 : byte / 2)), 1, 8 * byte);
    }
  }

  Access kind;
  unsigned numRegisters;
  bool transposes;
  bool hasBytes;
  Space space;
  /// For each row, the lanes that hold its elements.
  std::array<LaneMask, warpSize> owners = {};
};
} // namespace

MatrixTransfer::MatrixTransfer(Decoder &decoder, Access kind)
    : kind(kind), numRegisters(decoder.expectChoice<unsigned>(
                      {{"x1", 1}, {"x2", 2}, {"x4", 4}})),
      transposes(decoder.accept("trans")),
      hasBytes(decoder.expectType({B16, B8}) == B8),
      space(decoder.acceptSpace({Space::Generic, Space::Shared})) {
  decoder.expectSyncAligned();
  decoder.setPurpose(Purpose::Transfer);
  StringRef byteShape = kind == Access::Read ? "m16n16" : "m16n8";
  decoder.expect(hasBytes ? byteShape : "m8n8");
  if (hasBytes && kind == Access::Read)
    numRegisters *= 2;
  if (hasBytes && (!transposes || numRegisters > 4)) {
    decoder.fail("expected .trans, and at most 32 rows");
    return;
  }
  for (unsigned index = 0; index < numRegisters; ++index)
    for (unsigned lane = 0; lane < warpSize; ++lane)
      forEachElement(index, lane, [&](unsigned row, auto...) {
        owners[row] |= getLaneBit(lane);
      });
}

void MatrixTransfer::announceRows(Warp &warp, const MatrixRows &rows,
                                  ArrayRef<Register> registers,
                                  bool changesNothing) const {
  bool isLoad = kind == Access::Read;
  for (unsigned row = 0; row < 8 * numRegisters; ++row) {
    auto visitParts = [&](PartVisitor visit) {
      for (auto [index, reg] : enumerate(registers))
        for (unsigned lane : eachLane(owners[row]))
          forEachElement(index, lane,
                         [&](unsigned other, unsigned offset, unsigned size,
                             unsigned shift) {
                           if (other == row)
                             visit(
                                 {isLoad, offset, size, reg, lane, shift / 8});
                         });
    };
    warp.notify(&Observer::didAccess,
                ThreadAccess{isLoad ? ThreadAccess::Kind::Load
                                    : ThreadAccess::Kind::Store,
                             row,
                             owners[row],
                             warp.getBlock().locateSharedBytes(rows[row]),
                             matrixRowBytes,
                             {},
                             visitParts,
                             changesNothing});
  }
}

Expected<MatrixRows> MatrixTransfer::accessRows(Warp &warp,
                                                const Address &address) const {
  MatrixRows rows = {};
  for (unsigned lane = 0; lane < 8 * numRegisters; ++lane) {
    Location location = warp.locate(address, lane).withinBlock();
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

static Action decodeLdmatrix(Decoder &decoder) {
  MatrixTransfer form(decoder, Access::Read);
  SmallVector<Register> results = decoder.results(B32, form.numRegisters);
  Address address = decoder.address(form.space);
  return [=](Warp &warp, LaneMask) -> Error {
    Expected<MatrixRows> rows = form.accessRows(warp, address);
    if (!rows)
      return rows.takeError();
    for (auto [index, result] : enumerate(results)) {
      for (auto [lane, word] : enumerate(warp[result])) {
        word = 0;
        form.forEachElement(
            index, lane,
            [&](size_t row, size_t offset, unsigned size, size_t shift) {
              word |= loadBits((*rows)[row] + offset, size) << shift;
            });
      }
    }
    form.announceRows(warp, *rows, results, /*changesNothing=*/false);
    return Error::success();
  };
}

static Action decodeStmatrix(Decoder &decoder) {
  MatrixTransfer form(decoder, Access::Write);
  Address address = decoder.address(form.space);
  SmallVector<Register> values =
      decoder.sourceRegisters(B32, form.numRegisters);
  return [=](Warp &warp, LaneMask) -> Error {
    Expected<MatrixRows> rows = form.accessRows(warp, address);
    if (!rows)
      return rows.takeError();
    bool changesNothing = true;
    for (auto [index, value] : enumerate(values))
      for (auto [lane, word] : enumerate(warp[value]))
        form.forEachElement(
            index, lane,
            [&](size_t row, size_t offset, unsigned size, size_t shift) {
              changesNothing &=
                  !replaceBits((*rows)[row] + offset, word >> shift, size);
            });
    form.announceRows(warp, *rows, values, changesNothing);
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
    if (aType == TF32) {
      warp.notify(&Observer::willMultiplyTf32, operands.a);
      warp.notify(&Observer::willMultiplyTf32, operands.b);
    }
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
