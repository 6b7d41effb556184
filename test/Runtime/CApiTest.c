//===- CApiTest.c - The C interface, from C -------------------------------===//
//
// It takes the path of version-1.bundle, and prints what c-api.test checks. Its
// memory comes from the driver that `TILERING_DRIVER` names too.
//
//===----------------------------------------------------------------------===//

#include "tilering-c/Runtime.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int condition, const char *what) {
  if (condition)
    return;
  fprintf(stderr, "cannot %s\n", what);
  exit(EXIT_FAILURE);
}

static void report(const char *label, TileRingError *error) {
  printf("%s: %s\n", label, error ? tileRingErrorGetMessage(error) : "ok");
  tileRingErrorDestroy(error);
}

static void printNotice(const char *message, void *userData) {
  printf("%s: %s\n", (const char *)userData, message);
}

static void *allocate(size_t bytes) {
  CUdeviceptr address = 0;
  require(cuMemAlloc(&address, bytes) == CUDA_SUCCESS, "allocate");
  return (void *)address;
}

static TileRingKernel *load(const char *path) {
  static char bundle[1 << 16];
  FILE *file = fopen(path, "rb");
  require(file != NULL, "open the bundle");
  size_t bytes = fread(bundle, 1, sizeof(bundle), file);
  fclose(file);

  TileRingKernel *kernel = NULL;
  report("truncated",
         tileRingKernelLoad(bundle, 9, NULL, 0, NULL, NULL, &kernel));
  report("name",
         tileRingKernelLoad(bundle, bytes, "gemm", 0, NULL, NULL, &kernel));
  report("device",
         tileRingKernelLoad(bundle, bytes, NULL, -1, NULL, NULL, &kernel));
  require(kernel == NULL, "fail without a kernel");
  report("load", tileRingKernelLoad(bundle, bytes, NULL, 0, printNotice,
                                    "notice", &kernel));
  require(kernel != NULL, "load");
  return kernel;
}

static void enterPrimaryContext(void) {
  CUdevice device = 0;
  CUcontext context = NULL;
  require(cuDeviceGet(&device, 0) == CUDA_SUCCESS &&
              cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS &&
              cuCtxPushCurrent(context) == CUDA_SUCCESS,
          "enter the primary context");
}

static void launch(const TileRingKernel *kernel) {
  enterPrimaryContext();
  int32_t factor = -3;
  const int64_t inputSizes[] = {40, 16}, inputStrides[] = {24, 1};
  const int64_t outputSize = 3, outputStride = 1;
  TileRingArgument arguments[] = {
      {TileRingTypeI32, TileRingRankScalar, &factor, NULL, NULL},
      {TileRingTypeBF16, 2, allocate(2048), inputSizes, inputStrides},
      {TileRingTypeI32, 1, allocate(12), &outputSize, &outputStride},
  };
  size_t bytes = 0;
  report("workspace",
         tileRingKernelGetWorkspaceBytes(kernel, arguments, 3, NULL, &bytes));
  printf("bytes: %zu\n", bytes);
  void *workspace = allocate(bytes);
  report("launch", tileRingKernelLaunch(kernel, arguments, 3, NULL, workspace,
                                        bytes, NULL));

  int32_t output[3] = {0};
  require(cuMemcpyDtoH(output, (CUdeviceptr)arguments[2].data,
                       sizeof(output)) == CUDA_SUCCESS,
          "read the output");
  printf("output: %d %d %d\n", output[0], output[1], output[2]);

  const int64_t grid[] = {1, 1, 1};
  report("grid", tileRingKernelLaunch(kernel, arguments, 3, grid, workspace,
                                      bytes, NULL));
  report("no workspace",
         tileRingKernelLaunch(kernel, arguments, 3, NULL, NULL, 0, NULL));

  const TileRingArgument broken[] = {
      {0, TileRingRankScalar, &factor, NULL, NULL},
      {TileRingTypeI32, TileRingRankScalar, NULL, NULL, NULL},
      {TileRingTypeI32, -2, NULL, NULL, NULL},
      {TileRingTypeI32, 1, NULL, &outputSize, NULL},
  };
  for (size_t i = 0; i < sizeof(broken) / sizeof(broken[0]); ++i)
    report("broken",
           tileRingKernelLaunch(kernel, &broken[i], 1, NULL, NULL, 0, NULL));

  const int64_t wide = 0;
  arguments[0].data = &wide;
  for (int32_t type = TileRingTypeI8; type <= TileRingTypeF8E5M2; ++type) {
    arguments[0].type = type;
    report("type",
           tileRingKernelGetWorkspaceBytes(kernel, arguments, 3, NULL, &bytes));
  }
}

int main(int argc, char **argv) {
  require(argc >= 2, "run without a bundle");
  TileRingKernel *kernel = load(argv[1]);
  if (argc == 2 || strcmp(argv[2], "--load-only") != 0)
    launch(kernel);
  tileRingKernelDestroy(kernel);
  tileRingKernelDestroy(NULL);
  return EXIT_SUCCESS;
}
