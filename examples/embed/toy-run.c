//===- toy-run.c - Calls the compiled model -------------------------------===//

#include "model.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

enum { Rows = 70, Columns = 48 };

static void check(TileRingError *error) {
  if (!error)
    return;
  fprintf(stderr, "%s\n", tileRingErrorGetMessage(error));
  exit(EXIT_FAILURE);
}

// A real program would pass its pool, or cudaMallocAsync and cudaFreeAsync.
static void *allocate(size_t bytes, TileRingStream stream, void *userData) {
  CUdeviceptr memory = 0;
  return cuMemAlloc(&memory, bytes) == CUDA_SUCCESS ? (void *)memory : NULL;
}

static void release(void *memory, TileRingStream stream, void *userData) {
  cuStreamSynchronize(stream);
  cuMemFree((CUdeviceptr)memory);
}

int main(void) {
  TileRingFunction *model = NULL;
  check(tileRingFunctionLoad(&tilering_model, 0, NULL, NULL, &model));
  CUcontext context = NULL;
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxPushCurrent(context);

  static int8_t x[Rows][Columns];
  for (int i = 0; i < Rows; ++i)
    for (int k = 0; k < Columns; ++k)
      x[i][k] = (int8_t)((i * i + 7 * k * i + k) % 101 - 50);
  void *deviceX = allocate(sizeof(x), NULL, NULL);
  cuMemcpyHtoD((CUdeviceptr)deviceX, x, sizeof(x));

  const int64_t sizes[] = {Rows, Columns}, strides[] = {Columns, 1};
  TileRingArgument argument = {TileRingTypeI8, 2, deviceX, sizes, strides};
  TileRingAllocator allocator = {allocate, release, NULL};
  TileRingResult result;
  check(
      tileRingFunctionCall(model, &argument, 1, &result, 1, &allocator, NULL));

  static int32_t y[Rows][Rows];
  cuMemcpyDtoH(y, (CUdeviceptr)result.data, sizeof(y));
  release(result.allocation, NULL, NULL);
  release(deviceX, NULL, NULL);
  tileRingFunctionDestroy(model);

  int right = 0;
  for (int i = 0; i < Rows; ++i)
    for (int j = 0; j < Rows; ++j) {
      int sum = 0;
      for (int k = 0; k < Columns; ++k)
        sum += x[i][k] * x[j][k];
      right += y[i][j] == abs(sum);
    }
  printf("%d of %d elements are right\n", right, Rows * Rows);
  return right == Rows * Rows ? EXIT_SUCCESS : EXIT_FAILURE;
}
