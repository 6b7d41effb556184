//===- Compiler.c - The compiler's C API, from C --------------------------===//

#include "tilering-c/Compiler.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Diagnostics.h"
#include "tilering-c/Dialects.h"
#include <stdio.h>

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void print(MlirStringRef part, void *unused) {
  fwrite(part.data, 1, part.length, stdout);
}

static MlirLogicalResult report(MlirDiagnostic diagnostic, void *unused) {
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), print, NULL);
  printf(": ");
  mlirDiagnosticPrint(diagnostic, print, NULL);
  puts("");
  return mlirLogicalResultSuccess();
}

static void printType(MlirType type) {
  if (mlirTypeIsNull(type))
    printf("null");
  else
    mlirTypePrint(type, print, NULL);
  puts("");
}

static void testTypes(MlirContext context) {
  MlirLocation loc = mlirLocationFileLineColGet(context, text("a.c"), 3, 7);
  int64_t shape[] = {64, 32};
  MlirType f16 = mlirF16TypeGet(context);
  MlirType view = tileRingViewTypeGetChecked(loc, 2, shape, f16);

  // CHECK: !ring.ring<4 x [64x32xf16], consumers = turns>
  printType(tileRingRingTypeGetChecked(loc, 4, 1, &view, true));
  // CHECK-NEXT: loc("a.c":3:7): a stage of a ring must hold one or more tiles
  // CHECK-NEXT: null
  printType(tileRingRingTypeGetChecked(loc, 4, 1, &f16, false));
  // CHECK-NEXT: loc("a.c":3:7): a partition must be of a memref, but is of 'f16'
  // CHECK-NEXT: null
  printType(tileRingPartitionTypeGetChecked(loc, 2, shape, f16));
}

static void compile(MlirModule module, const char *target, const char *ptxas,
                    TileRingOutput output) {
  TileRingOptions options = tileRingOptionsCreate(text(target));
  tileRingOptionsSetPtxas(options, text(ptxas));
  MlirLogicalResult result =
      tileRingModuleCompile(module, options, output, print, NULL);
  puts(mlirLogicalResultIsSuccess(result) ? "compiled" : "failed");
  tileRingOptionsDestroy(options);
}

static void testCompilation(MlirContext context, const char *ptxas) {
  // CHECK-NEXT: loc("bad.mlir":1:1): custom op 'nonsense' is unknown
  // CHECK-NEXT: refused
  if (mlirModuleIsNull(tileRingModuleCreateParse(context, text("nonsense"),
                                                 text("bad.mlir"))))
    puts("refused");

  MlirModule module = tileRingModuleCreateParse(
      context, text("tile.kernel @idle() {}"), text("idle.mlir"));
  // CHECK-NEXT: loc("idle.mlir":0:0): {{.*}}sm_1
  // CHECK-NEXT: failed
  compile(module, "sm_1", ptxas, TileRingOutputPtx);
  // CHECK: .target sm_120a
  // CHECK: .entry tile_idle
  // CHECK: compiled
  compile(module, "sm_120a", ptxas, TileRingOutputPtx);
  // CHECK: "tilering-bundle"
  // CHECK: compiled
  compile(module, "sm_90a", ptxas, TileRingOutputBundle);
  // CHECK-NEXT: cannot find ptxas at '/no/ptxas'
  // CHECK-NEXT: failed
  compile(module, "sm_90a", "/no/ptxas", TileRingOutputBundle);

  // The module is as it was.
  // CHECK-NEXT: module {
  // CHECK-NEXT: tile.kernel @idle() {
  compile(module, "sm_90a", ptxas, TileRingOutputTile);
  mlirModuleDestroy(module);
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 1;
  MlirContext context = mlirContextCreate();
  tileRingContextLoadDialects(context);
  mlirContextAttachDiagnosticHandler(context, report, NULL, NULL);
  testTypes(context);
  testCompilation(context, argv[1]);
  mlirContextDestroy(context);
  return 0;
}
