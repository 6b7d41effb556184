//===- CAPI.h - Helpers that implement the C interface ----------*- C++ -*-===//

#ifndef TILERING_RUNTIME_CAPI_H
#define TILERING_RUNTIME_CAPI_H

#include "tilering-c/Runtime.h"
#include "tilering/Runtime/ArgumentValue.h"
#include "tilering/Runtime/Device.h"

namespace tilering {

using ArgumentValues = llvm::SmallVector<ArgumentValue, 8>;

/// Returns null for success.
TileRingError *wrapError(llvm::Error error);

llvm::Expected<ArgumentValues>
unwrapArguments(const TileRingArgument *arguments, size_t count);

GivenGrid unwrapGrid(const int64_t *grid);

llvm::Expected<std::unique_ptr<Device>>
openDevice(const DriverTable &driver, int ordinal, NoticeHandler onNotice);

} // namespace tilering

#endif // TILERING_RUNTIME_CAPI_H
