//===- Cursor.cpp - Reads the numbers of the bytecode ---------------------===//

#include "Cursor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tilering::tileir;

bool Cursor::require(bool condition, const Twine &message) {
  if (!condition && !hasFailed())
    *fault = {getOffset(), message.str()};
  return !hasFailed();
}

void Cursor::requireEnd(const Twine &what) {
  require(atEnd(), "there are more bytes after " + what);
}

StringRef Cursor::readBytes(uint64_t count) {
  if (!require(count <= part.size() - position,
               part.end() == file.end()
                   ? "the file ends too early"
                   : "an item reaches past the end of what holds it"))
    return part.substr(position, 0);
  position += count;
  return part.substr(position - count, count);
}

uint64_t Cursor::readNumber() {
  if (hasFailed())
    return 0;
  unsigned length = 0;
  const char *error = nullptr;
  // LLVM would shift out of range for a longer run of zeros.
  StringRef bytes = part.substr(position, /*N=*/10);
  uint64_t number =
      decodeULEB128(bytes.bytes_begin(), &length, bytes.bytes_end(), &error);
  bool isCut = error && position + length == part.size();
  readBytes(length + isCut);
  return require(!error, "a number has more than 64 bits") ? number : 0;
}

int64_t Cursor::readSigned() {
  uint64_t zigzag = readNumber();
  return static_cast<int64_t>((zigzag >> 1) ^ -(zigzag & 1));
}

uint64_t Cursor::readFixed(unsigned bytes) {
  uint64_t number = 0;
  for (uint8_t byte : reverse(readBytes(bytes).bytes()))
    number = number << 8 | byte;
  return number;
}

uint64_t Cursor::readBelow(uint64_t limit, const Twine &what) {
  uint64_t number = readNumber();
  return require(number < limit, "there is no " + what + " " + Twine(number))
             ? number
             : 0;
}

size_t Cursor::readCount(unsigned bytes) {
  uint64_t count = readNumber();
  Cursor(*this).readBytes(SaturatingMultiply<uint64_t>(count, bytes));
  return hasFailed() ? 0 : count;
}

SmallVector<int64_t, 4> Cursor::readList(unsigned bytes) {
  SmallVector<int64_t, 4> list(readCount(bytes));
  for (int64_t &item : list)
    item = SignExtend64(readFixed(bytes), 8 * bytes);
  return list;
}

void Cursor::align(uint64_t alignment) {
  if (require(isPowerOf2_64(alignment), "an alignment is not a power of two"))
    readBytes(-position & (alignment - 1));
}

Cursor Cursor::readPart(uint64_t count) {
  Cursor inner(file, *fault);
  inner.part = readBytes(count);
  return inner;
}

std::vector<Cursor> Cursor::readTable(unsigned bytes) {
  SmallVector<uint64_t> starts(readCount(bytes));
  // A writer may leave out the padding of an empty table.
  if (starts.empty())
    return {};
  align(bytes);
  for (uint64_t &start : starts)
    start = readFixed(bytes);
  starts.push_back(part.size() - position);
  if (!require(starts.front() == 0 && is_sorted(starts),
               "the offsets of a table are out of order"))
    return {};
  std::vector<Cursor> entries;
  for (size_t index : seq(starts.size() - 1))
    entries.push_back(readPart(starts[index + 1] - starts[index]));
  return entries;
}
