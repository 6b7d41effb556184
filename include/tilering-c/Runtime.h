//===- Runtime.h - Launches compiled kernels from C ---------------*- C -*-===//
//
// Memory and streams are the caller's, and belong to the primary context of the
// device: the one that the CUDA runtime uses. No function keeps a pointer that
// it is given unless it says so.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_C_RUNTIME_H
#define TILERING_C_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this is C.

/// Why a call failed. A function that can fail returns null on success, and
/// otherwise an error that the caller owns.
typedef struct TileRingError TileRingError;

/// A kernel on a device. Several threads may launch it at once.
typedef struct TileRingKernel TileRingKernel;

/// The same type as `CUstream` and `cudaStream_t`.
typedef struct CUstream_st *TileRingStream;

/// Receives what a user should know but that fails no call, such as a fallback
/// from the cubin to the PTX. `message` lasts until the handler returns.
typedef void (*TileRingNoticeHandler)(const char *message, void *userData);

/// The types of scalars and of elements.
enum {
  TileRingTypeI8 = 1,
  TileRingTypeI16 = 2,
  TileRingTypeI32 = 3,
  TileRingTypeI64 = 4,
  TileRingTypeF16 = 5,
  TileRingTypeBF16 = 6,
  TileRingTypeF32 = 7,
  TileRingTypeF64 = 8,
  TileRingTypeF8E4M3FN = 9,
  TileRingTypeF8E5M2 = 10,
};

/// The rank that marks a scalar. An array of rank 0 has one element.
enum { TileRingRankScalar = -1 };

/// A kernel's struct takes one of these for each field, in order. Its raw
/// pointer takes an array of any type and rank that is packed in row-major
/// order.
typedef struct TileRingArgument {
  /// One of the `TileRingType` constants.
  int32_t type;
  /// The rank of an array, or `TileRingRankScalar`.
  int32_t rank;
  /// The first element of an array on the device, or a scalar on the host.
  const void *data;
  /// `rank` entries each, outermost first, in elements.
  const int64_t *sizes;
  const int64_t *strides;
} TileRingArgument;

/// A kernel in the simulator, whose arrays are the host's.
typedef struct TileRingSimulatedKernel TileRingSimulatedKernel;

/// What a simulation calls, on the thread that runs it. Each may be null, and
/// none may call the simulator.
typedef struct TileRingSimulatorHooks {
  /// Receives what the kernel prints, in the place of the standard output.
  void (*onPrint)(const char *text, size_t bytes, void *userData);
  /// Receives the sanitizer's warnings, in the place of the standard error.
  TileRingNoticeHandler onWarning;
  /// Is asked before each instruction. Once it says yes, the kernel faults.
  bool (*isInterrupted)(void *userData);
  void *userData;
} TileRingSimulatorHooks;

// NOLINTEND(modernize-use-using)

/// Returns a message that lasts as long as `error`.
const char *tileRingErrorGetMessage(const TileRingError *error);

/// Whether a running kernel has failed, as opposed to a call being refused.
bool tileRingErrorIsFault(const TileRingError *error);

/// Does nothing if `error` is null.
void tileRingErrorDestroy(TileRingError *error);

/// Checks, without a device, that `bundle` is the contents of a bundle file and
/// has the kernel `name`. A null `name` means the bundle's only kernel.
TileRingError *tileRingBundleVerify(const char *bundle, size_t bundleBytes,
                                    const char *name);

/// Sets `*capability` to 10 * major + minor, for the device with the ordinal
/// `device`.
TileRingError *tileRingDeviceGetComputeCapability(int device, int *capability);

/// Loads the kernel `name` from the contents of a bundle file onto the device
/// with the ordinal `device`. A null `name` means the bundle's only kernel.
/// `onNotice` may be null; otherwise it and `userData` must last as long as the
/// kernel. `*kernel` becomes a kernel that the caller owns, or null on failure.
TileRingError *tileRingKernelLoad(const char *bundle, size_t bundleBytes,
                                  const char *name, int device,
                                  TileRingNoticeHandler onNotice,
                                  void *userData, TileRingKernel **kernel);

/// No launch of `kernel` may still be running, or be in a graph that will run
/// again. Does nothing if `kernel` is null.
void tileRingKernelDestroy(TileRingKernel *kernel);

/// Sets `*bytes` to the size of the workspace that a launch with `arguments`
/// and `grid` needs. It may be 0.
TileRingError *tileRingKernelGetWorkspaceBytes(
    const TileRingKernel *kernel, const TileRingArgument *arguments,
    size_t argumentCount, const int64_t *grid, size_t *bytes);

/// Checks `arguments` and enqueues the kernel on `stream`. It neither allocates
/// device memory nor waits, so a stream may capture it, and a fault in the
/// kernel is reported to whoever waits for `stream`.
///
/// `grid` holds the blocks along x, y and z, and is null exactly if the kernel
/// computes its own. `workspace` is device memory, aligned to 256 bytes, that
/// this launch has to itself until it ends; it may be null if none is needed.
TileRingError *tileRingKernelLaunch(const TileRingKernel *kernel,
                                    const TileRingArgument *arguments,
                                    size_t argumentCount, const int64_t *grid,
                                    void *workspace, size_t workspaceBytes,
                                    TileRingStream stream);

//===----------------------------------------------------------------------===//
// The simulator, in the library TileRingSimCAPI. Its calls take turns.
//===----------------------------------------------------------------------===//

/// As `tileRingKernelLoad`, onto a simulated chip of compute capability 90 or
/// 120.
TileRingError *tileRingSimulatedKernelLoad(const char *bundle,
                                           size_t bundleBytes, const char *name,
                                           int capability,
                                           TileRingSimulatedKernel **kernel);

/// Does nothing if `kernel` is null.
void tileRingSimulatedKernelDestroy(TileRingSimulatedKernel *kernel);

/// As `tileRingKernelLaunch`, but runs the kernel to its end on arrays of the
/// host, in place, and brings its own workspace. A fault leaves the arrays as
/// they are then, and does not affect later runs. `hooks` may be null.
TileRingError *tileRingSimulatedKernelRun(const TileRingSimulatedKernel *kernel,
                                          const TileRingArgument *arguments,
                                          size_t argumentCount,
                                          const int64_t *grid,
                                          const TileRingSimulatorHooks *hooks);

#ifdef __cplusplus
}
#endif

#endif // TILERING_C_RUNTIME_H
