//===- Threads.c - Two contexts compile at once ---------------------------===//

#include "mlir-c/Pass.h"
#include "tilering-c/Compiler.h"
#include "tilering-c/Dialects.h"

#include <pthread.h>
#include <stdio.h>

static const char source[] =
    "func.func @square(%x: tensor<?x?xf16>) -> tensor<?x?xf16> {"
    "  %y = linalg.matmul ins(%x, %x : tensor<?x?xf16>, tensor<?x?xf16>)"
    "                     outs(%x : tensor<?x?xf16>) -> tensor<?x?xf16>"
    "  return %y : tensor<?x?xf16>"
    "}";

typedef struct Job {
  const char *target, *ptxas;
  /// Of all that the job has made, or 0 if it has failed.
  uint64_t hash;
} Job;

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void absorb(MlirStringRef part, void *userData) {
  Job *job = userData;
  for (size_t i = 0; i < part.length; ++i)
    job->hash = (job->hash * 31) + (unsigned char)part.data[i];
}

static void *work(void *userData) {
  Job *job = userData;
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  tileRingRegisterDialects(registry);
  tileRingRegisterPasses();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  MlirModule module = mlirModuleCreateParse(context, text(source));

  TileRingOptions options = tileRingOptionsCreate(text(job->target));
  tileRingOptionsSetPtxas(options, text(job->ptxas));
  MlirPassManager pm = mlirPassManagerCreate(context);
  MlirOperation op = mlirModuleGetOperation(module);
  if (mlirLogicalResultIsSuccess(tileRingModuleCompile(
          module, options, TileRingOutputObject, absorb, job)) &&
      mlirLogicalResultIsSuccess(tileRingModuleCompile(
          module, options, TileRingOutputHeader, absorb, job)) &&
      mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
          mlirPassManagerGetAsOpPassManager(pm),
          text("tile-to-nvvm{lower-host=true}"), absorb, job)) &&
      mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(pm, op)))
    mlirOperationPrint(op, absorb, job);
  else
    job->hash = 0;

  mlirPassManagerDestroy(pm);
  tileRingOptionsDestroy(options);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 1;
  Job together[] = {{"sm_90a", argv[1], 0}, {"sm_120a", argv[1], 0}};
  pthread_t thread;
  if (pthread_create(&thread, NULL, work, &together[0]))
    return 1;
  work(&together[1]);
  pthread_join(thread, NULL);

  // CHECK: sm_90a: the same as alone
  // CHECK: sm_120a: the same as alone
  for (int i = 0; i < 2; ++i) {
    Job alone = {together[i].target, argv[1], 0};
    work(&alone);
    if (alone.hash && alone.hash == together[i].hash)
      printf("%s: the same as alone\n", alone.target);
  }
  return 0;
}
