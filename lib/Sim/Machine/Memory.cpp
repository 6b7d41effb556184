//===- Memory.cpp - Global memory and the generic address space -----------===//

#include "Machine/Memory.h"

#include "DriverError.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <sys/mman.h>

using namespace llvm;

namespace tilering::sim {

constexpr uint64_t maxCommittedBytes = uint64_t{4} << 30;
constexpr uint64_t pageBytes = 16 << 10;

void fillWith(MutableArrayRef<uint8_t> bytes, uint64_t pattern) {
  size_t at = 0;
  for (; at + sizeof(pattern) <= bytes.size(); at += sizeof(pattern))
    storeBits(bytes.data() + at, pattern, sizeof(pattern));
  if (at < bytes.size())
    storeBits(bytes.data() + at, pattern, bytes.size() - at);
}

std::vector<uint8_t> makePoisonedBytes(size_t size) {
  std::vector<uint8_t> bytes(size);
  fillWith(bytes, poison);
  return bytes;
}

void GlobalMemory::Unmap::operator()(uint8_t *bytes) const {
  munmap(bytes, size);
}

Expected<uint64_t> GlobalMemory::allocate(uint64_t size) {
  constexpr uint64_t maxSize = spacing / 2;
  if (size > maxSize)
    return makeError(CUDA_ERROR_OUT_OF_MEMORY,
                     "cannot allocate {0} bytes: the limit is {1}", size,
                     maxSize);
  // LLVM's own mappings count in full against the host's memory.
  void *bytes = size == 0
                    ? nullptr
                    : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED)
    return makeError(CUDA_ERROR_OUT_OF_MEMORY, "cannot allocate {0} bytes: {1}",
                     size, errnoAsErrorCode().message());
  allocations.emplace(nextAddress,
                      Allocation{{static_cast<uint8_t *>(bytes), Unmap{size}},
                                 BitVector(divideCeil(size, pageBytes))});
  return std::exchange(nextAddress, nextAddress + spacing);
}

Expected<uint64_t> GlobalMemory::borrow(MutableArrayRef<uint8_t> bytes) {
  constexpr uint64_t maxSize = spacing / 2;
  if (bytes.size() > maxSize)
    return makeError(CUDA_ERROR_OUT_OF_MEMORY,
                     "cannot map {0} bytes: the limit is {1}", bytes.size(),
                     maxSize);
  uint64_t lead = reinterpret_cast<uintptr_t>(bytes.data()) % pageBytes;
  allocations.emplace(nextAddress, Allocation{.borrowed = bytes, .lead = lead});
  return std::exchange(nextAddress, nextAddress + spacing) + lead;
}

Error GlobalMemory::deallocate(uint64_t address) {
  auto found = allocations.find(alignDown(address, spacing));
  if (found == allocations.end() || address % spacing != found->second.lead)
    return makeError(CUDA_ERROR_INVALID_VALUE,
                     "{0:x} is not the start of an allocation", address);
  numCommittedPages -= found->second.committedPages.count();
  allocations.erase(found);
  return Error::success();
}

MutableArrayRef<uint8_t> GlobalMemory::getBytesFrom(uint64_t address) {
  uint64_t offset = address % spacing;
  auto found = allocations.find(address - offset);
  if (found == allocations.end())
    return {};
  offset -= found->second.lead;
  if (offset >= found->second.getBytes().size())
    return {};
  return found->second.getBytes().drop_front(offset);
}

Error GlobalMemory::commit(uint64_t address, uint64_t size) {
  if (size == 0)
    return Error::success();
  uint64_t offset = address % spacing;
  Allocation &allocation = allocations.at(address - offset);
  if (!allocation.mapping)
    return Error::success();
  auto pages = seq(offset / pageBytes, divideCeil(offset + size, pageBytes));
  auto isNew = [&](uint64_t page) { return !allocation.committedPages[page]; };
  if ((numCommittedPages + count_if(pages, isNew)) * pageBytes >
      maxCommittedBytes)
    return makeError(CUDA_ERROR_OUT_OF_MEMORY,
                     "at most {0} bytes of global memory can be in use",
                     maxCommittedBytes);
  for (uint64_t page : make_filter_range(pages, isNew)) {
    fillWith(allocation.getBytes()
                 .drop_front(page * pageBytes)
                 .take_front(pageBytes),
             poison);
    allocation.committedPages.set(page);
    ++numCommittedPages;
  }
  return Error::success();
}

std::string GlobalMemory::describe(uint64_t address) const {
  auto nearest = allocations.find(alignDown(address + (spacing / 2), spacing));
  if (nearest == allocations.end())
    return "no allocation is near";
  uint64_t start = nearest->first + nearest->second.lead;
  return formatv("that is offset {0} in an allocation of {1} bytes",
                 static_cast<int64_t>(address - start),
                 nearest->second.getBytes().size());
}

} // namespace tilering::sim
