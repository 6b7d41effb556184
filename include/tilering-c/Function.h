//===- Function.h - Calls host functions from C -------------------*- C -*-===//
//
// A host function is compiled code that launches kernels: what
// `tile-compile --emit=object` makes of a `func.func`.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_C_FUNCTION_H
#define TILERING_C_FUNCTION_H

#include "tilering-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using,modernize-avoid-c-arrays): this is C.

/// What an object holds for each function. Its header declares them.
typedef struct TileRingFunctionCode TileRingFunctionCode;

/// A function on a device. Several threads may call it at once.
typedef struct TileRingFunction TileRingFunction;

/// Gives device memory to the work on a stream, as `cudaMallocAsync` and
/// `cudaFreeAsync` do.
typedef struct TileRingAllocator {
  /// Returns memory that is aligned to 256 bytes, or null. `bytes` is not 0.
  void *(*allocate)(size_t bytes, TileRingStream stream, void *userData);
  /// The work that is already on `stream` may still use `memory`.
  void (*release)(void *memory, TileRingStream stream, void *userData);
  void *userData;
} TileRingAllocator;

enum { TileRingMaxRank = 16 };

/// An array that a function returns. The first fields are as in an argument.
typedef struct TileRingResult {
  int32_t type;
  int32_t rank;
  void *data;
  int64_t sizes[TileRingMaxRank];
  int64_t strides[TileRingMaxRank];
  /// What the caller is to give back to its allocator. It is null if the array
  /// is empty, or lies in an argument or in an earlier result.
  void *allocation;
} TileRingResult;

/// One call of a function, while it runs.
typedef struct TileRingCall TileRingCall;

// NOLINTEND(modernize-use-using,modernize-avoid-c-arrays)

/// Loads the kernels and the constants of `code` onto a device, and waits for
/// that. `code` must last as long as the function. The rest is as for
/// `tileRingKernelLoad`.
TileRingError *tileRingFunctionLoad(const TileRingFunctionCode *code,
                                    int device, TileRingNoticeHandler onNotice,
                                    void *userData,
                                    TileRingFunction **function);

/// No work of `function` may still be running. Does nothing if it is null.
void tileRingFunctionDestroy(TileRingFunction *function);

/// Checks `arguments` and enqueues the function's kernels on `stream`, without
/// waiting. Temporaries and results come from `allocator`, which may be null if
/// there are none. After an error all that was allocated has been released, and
/// `results` is unchanged, but earlier kernels may have been enqueued.
TileRingError *tileRingFunctionCall(const TileRingFunction *function,
                                    const TileRingArgument *arguments,
                                    size_t argumentCount,
                                    TileRingResult *results, size_t resultCount,
                                    const TileRingAllocator *allocator,
                                    TileRingStream stream);

//===----------------------------------------------------------------------===//
// What compiled code calls. If one of these returns false, the code returns at
// once, and the call fails with a message that starts with `place`.
//===----------------------------------------------------------------------===//

/// Sets `*memory` to a packed array, or to null if that is empty.
bool tileRingCallAllocate(TileRingCall *call, const char *place,
                          const TileRingArgument *array, void **memory);

/// Does nothing unless `memory` is what the call has allocated and still holds.
void tileRingCallRelease(TileRingCall *call, void *memory);

bool tileRingCallLaunch(TileRingCall *call, const char *place,
                        const char *kernel, const TileRingArgument *arguments,
                        size_t argumentCount, const int64_t *grid);

/// Returns false.
bool tileRingCallFail(TileRingCall *call, const char *place,
                      const char *message);

bool tileRingCallReturn(TileRingCall *call, const char *place,
                        const TileRingArgument *results, size_t resultCount);

#ifdef __cplusplus
}
#endif

#endif // TILERING_C_FUNCTION_H
