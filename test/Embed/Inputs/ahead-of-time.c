//===- ahead-of-time.c - Calls compiled objects ---------------------------===//

#include "gemm.h"
#include "powers.h"

#include <cuda.h>
#include <stdio.h>
#include <string.h>

typedef struct Pool {
  int limit, held, most;
} Pool;

static void *upload(const void *data, size_t bytes) {
  CUdeviceptr memory = 0;
  cuMemAlloc(&memory, bytes);
  if (data)
    cuMemcpyHtoD(memory, data, bytes);
  return (void *)memory;
}

static void *allocate(size_t bytes, TileRingStream stream, void *userData) {
  Pool *pool = userData;
  if (pool->held == pool->limit)
    return NULL;
  if (++pool->held > pool->most)
    pool->most = pool->held;
  return upload(NULL, bytes);
}

static void release(void *memory, TileRingStream stream, void *userData) {
  --((Pool *)userData)->held;
  cuStreamSynchronize(stream);
  cuMemFree((CUdeviceptr)memory);
}

static void report(const char *label, TileRingError *error, const Pool *pool) {
  printf("%s: %s", label, error ? tileRingErrorGetMessage(error) : "ok");
  if (pool)
    printf("; %d held, %d at most", pool->held, pool->most);
  puts("");
  tileRingErrorDestroy(error);
}

/// Exact for small integers.
static uint16_t toBF16(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof(bits));
  return bits >> 16;
}

static int getA(int i, int k) { return (i * k + i / 3) % 3 - 1; }
static int getB(int j, int k) { return (j + k * k + j / 7) % 5 - 2; }

static void runGemm(const TileRingFunction *gemm) {
  enum { M = 150, N = 72, K = 96 };
  static uint16_t a[M][K], b[N][K], c[M][N];
  for (int k = 0; k < K; ++k) {
    for (int i = 0; i < M; ++i)
      a[i][k] = toBF16(getA(i, k));
    for (int j = 0; j < N; ++j)
      b[j][k] = toBF16(getB(j, k));
  }
  int64_t aSizes[] = {M, K}, bSizes[] = {N, K}, cSizes[] = {M, N};
  const int64_t inputStrides[] = {K, 1}, cStrides[] = {N, 1};
  TileRingArgument arguments[] = {
      {TileRingTypeBF16, 2, upload(a, sizeof(a)), aSizes, inputStrides},
      {TileRingTypeBF16, 2, upload(b, sizeof(b)), bSizes, inputStrides},
      {TileRingTypeBF16, 2, upload(NULL, sizeof(c)), cSizes, cStrides}};
  Pool pool = {1};
  TileRingAllocator allocator = {allocate, release, &pool};
  report("gemm",
         tileRingFunctionCall(gemm, arguments, 3, NULL, 0, &allocator, NULL),
         NULL);

  cuMemcpyDtoH(c, (CUdeviceptr)arguments[2].data, sizeof(c));
  int wrong = 0;
  for (int i = 0; i < M; ++i)
    for (int j = 0; j < N; ++j) {
      int sum = 0;
      for (int k = 0; k < K; ++k)
        sum += getA(i, k) * getB(j, k);
      wrong += c[i][j] != toBF16(sum);
    }
  printf("wrong elements: %d\n", wrong);

  bSizes[1] = K - 8;
  report("sizes",
         tileRingFunctionCall(gemm, arguments, 3, NULL, 0, &allocator, NULL),
         NULL);
}

static void runPowers(const TileRingFunction *powers) {
  float x[8][8] = {{2}};
  int64_t exponent = 10, sizes[] = {8, 8}, strides[] = {8, 1};
  TileRingArgument arguments[] = {
      {TileRingTypeF32, 2, upload(x, sizeof(x)), sizes, strides},
      {TileRingTypeI64, TileRingRankScalar, &exponent, NULL, NULL}};
  Pool pool = {100};
  TileRingAllocator allocator = {allocate, release, &pool};
  TileRingResult result;
#define CALL(results, allocator)                                               \
  tileRingFunctionCall(powers, arguments, 2, &result, results, allocator, NULL)

  report("powers", CALL(1, &allocator), &pool);
  cuMemcpyDtoH(x, (CUdeviceptr)result.data, sizeof(x));
  printf("first element: %g\n", x[0][0]);
  release(result.allocation, NULL, &pool);

  pool = (Pool){1};
  exponent = 0;
  report("assertion", CALL(1, &allocator), &pool);
  exponent = 10;
  report("no memory", CALL(1, &allocator), &pool);
  report("no allocator", CALL(1, NULL), NULL);
  report("results", CALL(0, &allocator), NULL);
  sizes[1] = 4;
  report("strides", CALL(1, &allocator), NULL);
}

int main(void) {
  TileRingFunction *gemm = NULL, *powers = NULL, *newer = NULL;
  if (tileRingFunctionLoad(&tilering_gemm, 0, NULL, NULL, &gemm) ||
      tileRingFunctionLoad(&tilering_powers, 0, NULL, NULL, &powers))
    return 1;
  CUcontext context = NULL;
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxPushCurrent(context);
  runGemm(gemm);
  runPowers(powers);
  tileRingFunctionDestroy(gemm);
  tileRingFunctionDestroy(powers);

  const uint64_t future[8] = {2};
  report("newer",
         tileRingFunctionLoad((const TileRingFunctionCode *)future, 0, NULL,
                              NULL, &newer),
         NULL);

  // The libraries in the process, without their folders.
  FILE *maps = fopen("/proc/self/maps", "r");
  for (char line[4096]; maps && fgets(line, sizeof(line), maps);)
    if (strrchr(line, '/'))
      fputs(strrchr(line, '/') + 1, stdout);
  return 0;
}
