//===- MatrixTile.cpp - The product of one 16x8 tile ----------------------===//

#include "Machine/MatrixTile.h"

#include "Machine/Memory.h"
#include "Machine/Numerics.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

using namespace llvm;

namespace tilering::sim {

SmallVector<Type, 2> getPartnerTypes(Type type) {
  using enum Type;
  for (std::array pair : {std::array{E4M3, E5M2}, {S8, U8}, {S4, U4}})
    if (is_contained(pair, type))
      return to_vector<2>(pair);
  return {type};
}

bool canAccumulate(Type sumType, Type inputType) {
  using enum Type;
  if (!isFloat(inputType))
    return sumType == S32;
  if (sumType == F16)
    return is_contained({F16, E4M3, E5M2}, inputType);
  return sumType == (inputType == F64 ? F64 : F32);
}

ElementReader::ElementReader(Type type) : width(getBitWidth(type)) {
  if (type != Type::TF32)
    values = getValueTable(type);
}

/// Calls `body` with `width` as a constant, so that its loops unroll.
template <typename Body>
static void withConstantWidth(unsigned width, Body body) {
  switch (width) {
  case 4:
    return body(std::integral_constant<unsigned, 4>());
  case 8:
    return body(std::integral_constant<unsigned, 8>());
  case 16:
    return body(std::integral_constant<unsigned, 16>());
  default:
    return body(std::integral_constant<unsigned, 32>());
  }
}

template <unsigned width>
static float readElement(const float *values, uint32_t word, unsigned index) {
  if constexpr (width == 32)
    return bit_cast<float>(word & tf32Mask);
  else
    return values[(word >> (index * width)) % (1U << width)];
}

void ElementReader::readCoreMatrices(ArrayRef<const uint8_t *> rows,
                                     bool isTransposed, Panel &panel) const {
  withConstantWidth(width, [&](auto bits) {
    constexpr unsigned perWord = 32 / bits;
    constexpr unsigned perRow = 4 * perWord;
    for (auto [index, row] : enumerate(rows)) {
      for (unsigned along = 0; along < perRow; ++along) {
        uint32_t word = loadBits(row + (along / perWord * 4), 4);
        // Only 16-bit types can be transposed.
        float &value = bits == 16 && isTransposed
                           ? panel[index][along]
                           : panel[(index / 8 * perRow) + along][index % 8];
        value = readElement<bits>(values.data(), word, along % perWord);
      }
    }
  });
}

void ElementReader::readFragment(const Row &words, unsigned step,
                                 Panel &panel) const {
  withConstantWidth(width, [&](auto bits) {
    constexpr unsigned perWord = 32 / bits;
    // Four lanes share a row of A or a column of B, and take turns along k.
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      unsigned firstK = perWord * ((4 * step) + (lane % 4));
      for (unsigned index = 0; index < perWord; ++index)
        panel[firstK + index][lane / 4] =
            readElement<bits>(values.data(), words[lane], index);
    }
  });
}

TileProduct multiply(const PanelPair &a, const Panel &b, unsigned depth) {
  // So many rows of sums fit into the vector registers of any host.
  constexpr unsigned rowsAtOnce = 4;
  TileProduct product;
  for (size_t first = 0; first < tileRows; first += rowsAtOnce) {
    const Panel &half = a[first / 8];
    std::array<float, size_t{rowsAtOnce} * tileColumns> sums = {};
    for (unsigned k = 0; k < depth; ++k)
      for (unsigned row = 0; row < rowsAtOnce; ++row)
        for (unsigned column = 0; column < tileColumns; ++column)
          sums[(row * tileColumns) + column] +=
              half[k][(first % 8) + row] * b[k][column];
    copy(sums, &product[first * tileColumns]);
  }
  return product;
}

/// Returns what `lane` holds as element `index` of its four.
static float getElement(const TileProduct &product, size_t lane, size_t index) {
  return product[(index / 2 * 8 * tileColumns) + (2 * lane) + (index % 2)];
}

static void accumulateHalves(const TileProduct &product, size_t index,
                             Row &row) {
  for (auto [lane, bits] : enumerate(row)) {
    uint64_t packed = 0;
    for (size_t half = 0; half < 2; ++half) {
      double sum = decodeFloat(bits >> (16 * half), Type::F16) +
                   getElement(product, lane, (2 * index) + half);
      packed |= encodeFloat(sum, Type::F16) << (16 * half);
    }
    bits = packed;
  }
}

void AccumulatorFormat::accumulate(const TileProduct &product,
                                   MutableArrayRef<Row> registers) const {
  uint32_t keptBits = ~0U << (std::numeric_limits<float>::digits - precision);
  for (auto [index, row] : enumerate(registers)) {
    if (type == Type::F32) {
      for (unsigned lane = 0; lane < warpSize; ++lane)
        row[lane] = bit_cast<uint32_t>(bit_cast<float, uint32_t>(row[lane]) +
                                       getElement(product, lane, index)) &
                    keptBits;
    } else if (type == Type::F16) {
      accumulateHalves(product, index, row);
    } else {
      for (auto [lane, bits] : enumerate(row)) {
        int64_t sum = SignExtend64<32>(bits) +
                      static_cast<int64_t>(getElement(product, lane, index));
        bits = saturates ? std::clamp(sum, minIntN(32), maxIntN(32)) : sum;
      }
    }
  }
}

} // namespace tilering::sim
