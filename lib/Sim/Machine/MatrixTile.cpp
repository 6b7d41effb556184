//===- MatrixTile.cpp - The product of one 16x8 tile ----------------------===//

#include "Machine/MatrixTile.h"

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

ElementReader::ElementReader(Type type)
    : width(getBitWidth(type)), elementsPerWord(32 / width) {
  if (type != Type::TF32)
    values = getValueTable(type);
}

float ElementReader::read(uint32_t word, unsigned index) const {
  if (values.empty())
    return bit_cast<float>(word & tf32Mask);
  return values[(word >> (index * width)) & (values.size() - 1)];
}

void ElementReader::readFragment(const Row &words, unsigned step,
                                 Panel &panel) const {
  // Four lanes share a row of A or a column of B, and take turns along k.
  for (unsigned turn = 0; turn < 4; ++turn) {
    unsigned firstK = elementsPerWord * ((4 * step) + turn);
    for (unsigned index = 0; index < elementsPerWord; ++index)
      for (unsigned line = 0; line < 8; ++line)
        panel[firstK + index][line] = read(words[(4 * line) + turn], index);
  }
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
  for (auto [index, row] : enumerate(registers)) {
    if (type == Type::F32) {
      for (unsigned lane = 0; lane < warpSize; ++lane)
        row[lane] = bit_cast<uint32_t>(bit_cast<float, uint32_t>(row[lane]) +
                                       getElement(product, lane, index));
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
