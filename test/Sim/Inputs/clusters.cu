//===- clusters.cu - Clusters, through NVIDIA's headers -------------------===//
//
// test_cuda.py compiles these kernels with nvcc and checks their results.
//
//===----------------------------------------------------------------------===//

#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda/barrier>
#include <cuda/ptx>

namespace cg = cooperative_groups;
using namespace cuda::ptx;

// A `cuda::barrier` in shared memory is set up by `init`.
#pragma nv_diag_suppress static_var_with_dynamic_init

/// Of every kernel here.
constexpr unsigned numThreads = 64;

static __device__ unsigned getRank() { return cg::this_cluster().block_rank(); }

/// Returns the same place in the next block of the cluster.
template <typename T>
static __device__ T *inNextBlock(T *pointer) {
  cg::cluster_group cluster = cg::this_cluster();
  return cluster.map_shared_rank(pointer,
                                 (getRank() + 1) % cluster.num_blocks());
}

static __device__ void publishBarriers() {
  fence_mbarrier_init(sem_release, scope_cluster);
  barrier_cluster_arrive(sem_relaxed);
  barrier_cluster_wait(sem_acquire);
}

static __device__ void awaitPhase(uint64_t *barrier, unsigned parity) {
  while (!mbarrier_try_wait_parity(sem_acquire, scope_cluster, barrier, parity))
    continue;
}

static __device__ void expectBytes(uint64_t *barrier, unsigned bytes) {
  mbarrier_arrive_expect_tx(sem_release, scope_cluster, space_shared, barrier,
                            bytes);
}

extern "C" __global__ void identify(unsigned (*out)[16]) {
  __shared__ int variable;
  cg::cluster_group cluster = cg::this_cluster();
  cg::grid_group grid = cg::this_grid();
  // The compiler must not know the answers.
  int *volatile own = &variable;
  int *volatile next = inNextBlock(&variable);
  unsigned facts[] = {cluster.block_rank(),
                      cluster.num_blocks(),
                      cluster.block_index().x,
                      cluster.block_index().y,
                      cluster.block_index().z,
                      cluster.dim_blocks().y,
                      static_cast<unsigned>(grid.cluster_rank()),
                      static_cast<unsigned>(grid.num_clusters()),
                      __clusterDimIsSpecified(),
                      cluster.query_shared_rank(own),
                      getctarank(space_cluster, next),
                      __isCtaShared(own),
                      __isCtaShared(next),
                      __isClusterShared(next),
                      __isClusterShared(out),
                      cluster.map_shared_rank(next, getRank()) == own};
  if (threadIdx.x == 0)
    for (unsigned i = 0; i < 16; ++i)
      out[grid.block_rank()][i] = facts[i];
}

/// Each block of a cluster owns `numThreads` bins.
extern "C" __global__ void histogram(const unsigned *values, unsigned *counts) {
  extern __shared__ unsigned bins[];
  cg::cluster_group cluster = cg::this_cluster();
  bins[threadIdx.x] = 0;
  cluster.sync();
  unsigned value = values[cg::this_grid().thread_rank()];
  atomicAdd(cluster.map_shared_rank(bins, value / numThreads) +
                value % numThreads,
            1);
  cluster.sync();
  atomicAdd(&counts[cluster.thread_rank()], bins[threadIdx.x]);
}

/// Writes to the next block and reads from it, so values move by one block and
/// come back.
extern "C" __global__ void exchange(const int *x, int *received,
                                    int *returned) {
  __shared__ int slots[numThreads];
  __shared__ cuda::barrier<cuda::thread_scope_block> filled;
  cg::cluster_group cluster = cg::this_cluster();
  unsigned index = cluster.thread_rank();
  if (threadIdx.x == 0)
    init(&filled, 2 * numThreads);
  auto token = cluster.barrier_arrive();
  int value = x[index];
  cluster.barrier_wait(std::move(token));

  inNextBlock(slots)[threadIdx.x] = value;
  mbarrier_arrive(sem_release, scope_cluster, space_cluster,
                  inNextBlock(cuda::device::barrier_native_handle(filled)));
  filled.arrive_and_wait();
  // That wait has the block's scope, which does not reach the peer's arrivals.
  mbarrier_test_wait_parity(sem_relaxed, scope_cluster,
                            cuda::device::barrier_native_handle(filled), 0);
  fence(sem_acq_rel, scope_cluster);
  received[index] = slots[threadIdx.x];
  returned[index] = inNextBlock(slots)[threadIdx.x];
  cluster.sync();
}

/// Sends `x` to the next block in four ways. The last two reduce into its `x`.
extern "C" __global__ void relay(const int *x, int (*out)[4][numThreads]) {
  alignas(16) __shared__ int source[numThreads], inbox[4][numThreads];
  __shared__ uint64_t full;
  unsigned t = threadIdx.x;
  int value = x[getRank() * numThreads + t];
  source[t] = inbox[2][t] = inbox[3][t] = value;
  if (t == 0)
    mbarrier_init(&full, 1);
  fence_proxy_async(space_shared);
  fence_proxy_async_generic_sync_restrict(sem_release, space_shared,
                                          scope_cluster);
  fence_sync_restrict(sem_release, space_shared, scope_cluster);
  publishBarriers();
  fence_sync_restrict(sem_acquire, space_cluster, scope_cluster);
  fence_proxy_async_generic_sync_restrict(sem_acquire, space_cluster,
                                          scope_cluster);

  uint64_t *signal = inNextBlock(&full);
  if (t == 0) {
    constexpr unsigned half = sizeof(inbox) / 2;
    mbarrier_expect_tx(sem_relaxed, scope_cluster, space_cluster, signal, half);
    mbarrier_arrive_expect_tx(sem_release, scope_cluster, space_cluster, signal,
                              unsigned{half});
    cp_async_bulk(space_cluster, space_shared, inNextBlock(inbox[0]), source,
                  sizeof(source), signal);
    cp_reduce_async_bulk(space_cluster, space_shared, op_add,
                         inNextBlock(inbox[2]), source, sizeof(source), signal);
  }
  st_async(inNextBlock(&inbox[1][t]), value, signal);
  red_async(op_max, inNextBlock(&inbox[3][t]), value, signal);
  awaitPhase(&full, 0);
  fence_proxy_async(space_cluster);
  for (unsigned way = 0; way < 4; ++way)
    out[getRank()][way][t] = inbox[way][t];
  cg::this_cluster().sync();
}

/// Every block sums the same tiles, and loads one row of each for all of them.
/// Even tiles come through `map` and odd ones from `x`. The last warp produces.
extern "C" __global__ void __cluster_dims__(4, 1, 1)
    multicastRing(const __grid_constant__ CUtensorMap map, const int *x,
                  int numTiles, int *sums) {
  constexpr unsigned numBlocks = 4, numStages = 2, width = 32;
  constexpr uint16_t everyBlock = (1 << numBlocks) - 1;
  alignas(128) __shared__ int tiles[numStages][numBlocks][width];
  __shared__ uint64_t full[numStages], empty[numStages];
  unsigned t = threadIdx.x;
  if (t < numStages) {
    mbarrier_init(&full[t], 1);
    mbarrier_init(&empty[t], unsigned{numBlocks});
  }
  publishBarriers();

  int sum = 0;
  for (int tile = 0; tile < numTiles; ++tile) {
    unsigned stage = tile % numStages, parity = tile / numStages % 2;
    if (t == width) {
      awaitPhase(&empty[stage], parity ^ 1);
      expectBytes(&full[stage], sizeof(tiles[stage]));
      int row = tile * numBlocks + getRank();
      int *slot = tiles[stage][getRank()];
      if (tile % 2 == 0)
        cp_async_bulk_tensor(space_cluster, space_global, slot, &map, {0, row},
                             &full[stage], uint16_t{everyBlock});
      else
        cp_async_bulk(space_cluster, space_global, slot, x + row * width,
                      width * sizeof(int), &full[stage], uint16_t{everyBlock});
    } else if (t < width) {
      awaitPhase(&full[stage], parity);
      for (unsigned row = 0; row < numBlocks; ++row)
        sum += (tile + row + getRank()) * tiles[stage][row][t];
      fence_proxy_async(space_shared);
      __syncwarp();
      if (t < numBlocks)
        mbarrier_arrive(sem_release, scope_cluster, space_cluster,
                        cg::this_cluster().map_shared_rank(&empty[stage], t));
    }
  }
  if (t < width)
    sums[getRank() * width + t] = sum;
  cg::this_cluster().sync();
}

/// Each block loads its row of the tensor into the next one.
extern "C" __global__ void loadIntoPeer(const __grid_constant__ CUtensorMap map,
                                        int *out) {
  alignas(128) __shared__ int row[numThreads];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) {
    mbarrier_init(&full, 1);
    expectBytes(&full, sizeof(row));
  }
  publishBarriers();
  if (threadIdx.x == 0)
    cp_async_bulk_tensor(space_cluster, space_global, inNextBlock(row), &map,
                         {0, static_cast<int>(getRank())}, inNextBlock(&full));
  awaitPhase(&full, 0);
  out[getRank() * numThreads + threadIdx.x] = row[threadIdx.x];
}

static __device__ __noinline__ void sendToGlobal(int *to, const int *from) {
  cp_async_bulk(space_global, space_shared, to, from, 16);
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group(n32_t<0>());
}

/// A bulk store needs a source in the block, but is handed that of a peer.
extern "C" __global__ void storeFromPeer(int *out) {
  alignas(16) __shared__ int values[4];
  cg::this_cluster().sync();
  sendToGlobal(out, inNextBlock(values));
  cg::this_cluster().sync();
}

/// Nothing keeps a block alive until its peer has read.
extern "C" __global__ void readWithoutFinalSync(int *out) {
  __shared__ int value;
  value = getRank();
  cg::this_cluster().sync();
  out[getRank()] = *inNextBlock(&value);
}
