//===- copies.cu - The copy engine, through NVIDIA's headers --------------===//
//
// test_cuda.py compiles these kernels with nvcc and checks their results.
//
//===----------------------------------------------------------------------===//

#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// These have overloads for 16-bit floats only if the types come first.
#include <cuda/annotated_ptr>
#include <cuda/barrier>
#include <cuda/ptx>

using namespace cuda::ptx;

// A `cuda::barrier` in shared memory is set up by `init`.
#pragma nv_diag_suppress static_var_with_dynamic_init

using Barrier = cuda::barrier<cuda::thread_scope_block>;

/// Of every kernel here.
constexpr unsigned numThreads = 32;

static __device__ unsigned toShared(const void *pointer) {
  return __cvta_generic_to_shared(pointer);
}

static __device__ void finishStores() {
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group(n32_t<0>());
}

/// Copies to shared memory with the threads, for the copy engine to read.
template <typename T>
static __device__ void stage(T *to, const T *from, unsigned count) {
  for (unsigned i = threadIdx.x; i < count; i += numThreads)
    to[i] = from[i];
  fence_proxy_async();
  __syncthreads();
}

/// Doubles rows in two buffers, each of which is reused once its store has read
/// it.
extern "C" __global__ void doubleRows(const int *x, int *y, int numRows) {
  alignas(16) __shared__ int buffers[2][numThreads];
  __shared__ Barrier full;
  constexpr unsigned rowBytes = sizeof(buffers[0]);
  bool leads = elect_sync(~0U);
  if (leads)
    init(&full, numThreads);
  __syncthreads();
  for (int row = 0; row < numRows; ++row) {
    int *buffer = buffers[row % 2];
    if (leads) {
      cp_async_bulk_wait_group_read(n32_t<1>());
      cuda::memcpy_async(buffer, x + row * numThreads,
                         cuda::aligned_size_t<16>(rowBytes), full);
    }
    full.arrive_and_wait();
    buffer[threadIdx.x] *= 2;
    fence_proxy_async(space_shared);
    __syncthreads();
    if (leads) {
      cp_async_bulk(space_global, space_shared, y + row * numThreads, buffer,
                    unsigned{rowBytes});
      cp_async_bulk_commit_group();
    }
  }
  finishStores();
}

/// Moves one row from `from` to `to`, with every hint that there is.
extern "C" __global__ void
copyWithHints(const __grid_constant__ CUtensorMap from,
              const __grid_constant__ CUtensorMap to, int *x) {
  alignas(128) __shared__ int row[numThreads];
  __shared__ uint64_t full;
  using Property = cuda::access_property;
  uint64_t fraction, range, converted;
  asm("createpolicy.fractional.L2::evict_last.L2::evict_first.b64 %0, 0.25;"
      : "=l"(fraction));
  asm("createpolicy.range.L2::evict_first.b64 %0, [%1], 64, 128;"
      : "=l"(range)
      : "l"(x));
  asm("createpolicy.cvt.L2.b64 %0, %1;"
      : "=l"(converted)
      : "l"(static_cast<uint64_t>(Property(Property::streaming()))));
  asm volatile("prefetch.tensormap [%0];" ::"l"(&from));
  asm volatile(
      "cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], 128, %1;" ::"l"(x),
      "l"(range));
  asm volatile("cp.async.bulk.prefetch.tensor.1d.L2.global.tile.L2::cache_hint "
               "[%0, {0}], %1;" ::"l"(&from),
               "l"(fraction));
  mbarrier_init(&full, 1);
  mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, &full,
                            sizeof(row));
  asm volatile(
      "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::"
      "bytes"
      ".L2::cache_hint [%0], [%1, {0}], [%2], %3;" ::"r"(toShared(row)),
      "l"(&from), "r"(toShared(&full)), "l"(fraction)
      : "memory");
  while (!mbarrier_try_wait_parity(&full, 0))
    continue;
  asm volatile(
      "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group.L2::cache_hint "
      "[%0, {0}], [%1], %2;" ::"l"(&to),
      "r"(toShared(row)), "l"(converted)
      : "memory");
  finishStores();
  *cuda::annotated_ptr<int, Property>(
      x, Property(Property::persisting(), 0.5F)) += 1;
}

/// Reduces `x` into one row of `y` with each of the `operations`.
template <typename T, typename... Operations>
static __device__ void reduceRows(const T *x, T *y, Operations... operations) {
  extern __shared__ __align__(128) char memory[];
  auto *row = reinterpret_cast<T *>(memory);
  stage(row, x, numThreads);
  if (threadIdx.x != 0)
    return;
  ((cp_reduce_async_bulk(space_global, space_shared, operations, y, row,
                         numThreads * sizeof(T)),
    y += numThreads),
   ...);
  finishStores();
}

#define DEFINE_REDUCTIONS(name, T, ...)                                        \
  extern "C" __global__ void reduce_##name(const T *x, T *y) {                 \
    reduceRows(x, y, __VA_ARGS__);                                             \
  }
DEFINE_REDUCTIONS(u32, uint32_t, op_add, op_min, op_max, op_and_op, op_or_op,
                  op_xor_op, op_inc, op_dec)
DEFINE_REDUCTIONS(i32, int32_t, op_add, op_min, op_max, op_and_op, op_or_op,
                  op_xor_op)
DEFINE_REDUCTIONS(u64, uint64_t, op_add, op_min, op_max, op_and_op, op_or_op,
                  op_xor_op)
DEFINE_REDUCTIONS(i64, int64_t, op_add, op_min, op_max, op_and_op, op_or_op,
                  op_xor_op)
DEFINE_REDUCTIONS(f16, __half, op_add, op_min, op_max)
DEFINE_REDUCTIONS(bf16, __nv_bfloat16, op_add, op_min, op_max)
DEFINE_REDUCTIONS(f32, float, op_add)
DEFINE_REDUCTIONS(f64, double, op_add)

/// Does the same through a map, with the operations that have a bit in `mask`.
extern "C" __global__ void reduceTensor(const __grid_constant__ CUtensorMap map,
                                        const char *x, int bytes, int mask) {
  alignas(128) __shared__ char row[8 * numThreads];
  stage(row, x, bytes);
  if (threadIdx.x != 0)
    return;
  int index = 0;
  auto reduceWith = [&](auto... operations) {
    (((mask >> index & 1
           ? cp_reduce_async_bulk_tensor(space_global, space_shared, operations,
                                         &map, {0, index}, row)
           : void()),
      ++index),
     ...);
  };
  reduceWith(op_add, op_min, op_max, op_and_op, op_or_op, op_xor_op, op_inc,
             op_dec);
  finishStores();
}

//===----------------------------------------------------------------------===//
// im2col, for which libcu++ has no wrappers
//===----------------------------------------------------------------------===//

/// One spatial dimension of a convolution.
struct Axis {
  int outputs, taps, padding, stride, dilation;
};

static __device__ void multicastPixels(const CUtensorMap &map, int spatialRank,
                                       void *to, uint64_t *full, int channel,
                                       const int *base, int image,
                                       const uint16_t *offsets, uint16_t mask) {
#define LOAD(rank)                                                             \
  "cp.async.bulk.tensor." rank ".shared::cluster.global.im2col"                \
  ".mbarrier::complete_tx::bytes.multicast::cluster "
#define OPERANDS                                                               \
  ::"r"(toShared(to)), "l"(&map), "r"(toShared(full)), "h"(mask),              \
      "r"(channel), "r"(image), "r"(base[0]), "r"(base[1]), "r"(base[2]),      \
      "h"(offsets[0]), "h"(offsets[1]), "h"(offsets[2]) : "memory"
  if (spatialRank == 1)
    asm volatile(
        LOAD("3d") "[%0], [%1, {%4, %6, %5}], [%2], {%9}, %3;" OPERANDS);
  else if (spatialRank == 2)
    asm volatile(LOAD(
        "4d") "[%0], [%1, {%4, %6, %7, %5}], [%2], {%9, %10}, %3;" OPERANDS);
  else
    asm volatile(LOAD("5d") "[%0], [%1, {%4, %6, %7, %8, %5}], [%2], {%9, %10, "
                            "%11}, %3;" OPERANDS);
#undef OPERANDS
#undef LOAD
}

/// A cluster convolves `numThreads` pixels. Each of its two blocks applies one
/// filter, and loads half of the pixels for both. `axes` runs from W to D.
extern "C" __global__ void __cluster_dims__(2, 1, 1)
    convolve(const __grid_constant__ CUtensorMap map, const Axis *axes,
             int spatialRank, int numChannels, int boxChannels,
             int swizzleBytes, const int (*weights)[2], int (*out)[2]) {
  alignas(1024) __shared__ int tile[numThreads * 32];
  __shared__ uint64_t full;
  unsigned rank = get_sreg_cluster_ctarank();
  if (threadIdx.x == 0)
    mbarrier_init(&full, 1);

  int firstPixel = blockIdx.y * numThreads, ownPixel = rank * numThreads / 2;
  int image = firstPixel + ownPixel, numTaps = 1, base[3] = {};
  for (int dim = 0; dim < spatialRank; ++dim) {
    base[dim] =
        image % axes[dim].outputs * axes[dim].stride - axes[dim].padding;
    image /= axes[dim].outputs;
    numTaps *= axes[dim].taps;
  }

  int sum = 0, parity = 0;
  for (int tap = 0; tap < numTaps; ++tap) {
    uint16_t offsets[3] = {};
    for (int dim = 0, rest = tap; dim < spatialRank; rest /= axes[dim++].taps)
      offsets[dim] = rest % axes[dim].taps * axes[dim].dilation;
    for (int first = 0; first < numChannels;
         first += boxChannels, parity ^= 1) {
      fence_proxy_async(space_shared);
      barrier_cluster_arrive();
      barrier_cluster_wait();
      if (threadIdx.x == 0) {
        mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, &full,
                                  numThreads * boxChannels * sizeof(int));
        multicastPixels(map, spatialRank, tile + ownPixel * boxChannels, &full,
                        first, base, image, offsets, 0b11);
      }
      while (!mbarrier_try_wait_parity(&full, parity))
        continue;
      // Channels past the end must be zero, so any weight will do for them.
      for (int c = 0; c < boxChannels; ++c) {
        unsigned at = (threadIdx.x * boxChannels + c) * sizeof(int);
        at ^= at / 128 % (swizzleBytes / 16) * 16;
        sum += tile[at / sizeof(int)] *
               weights[tap * numChannels + (first + c) % numChannels][rank];
      }
    }
  }
  out[firstPixel + threadIdx.x][rank] = sum;
}

/// Stores `numThreads` pixels of four channels, or adds them, from (w, h, n)
/// on.
extern "C" __global__ void storePixels(const __grid_constant__ CUtensorMap map,
                                       const int *x, int w, int h, int n,
                                       int adds) {
  alignas(128) __shared__ int tile[numThreads * 4];
  stage(tile, x, numThreads * 4);
  if (threadIdx.x != 0)
    return;
  if (adds)
    asm volatile("cp.reduce.async.bulk.tensor.4d.global.shared::cta.add.im2col_"
                 "no_offs.bulk_group "
                 "[%0, {4, %2, %3, %4}], [%1];" ::"l"(&map),
                 "r"(toShared(tile)), "r"(w), "r"(h), "r"(n)
                 : "memory");
  else
    asm volatile(
        "cp.async.bulk.tensor.4d.global.shared::cta.im2col_no_offs.bulk_group "
        "[%0, {4, %2, %3, %4}], [%1];" ::"l"(&map),
        "r"(toShared(tile)), "r"(w), "r"(h), "r"(n)
        : "memory");
  finishStores();
}
