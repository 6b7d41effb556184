//===- Context.cpp - An MLIR context that keeps its diagnostics -----------===//

#include "Context.h"

#include "mlir-c/IR.h"
#include "tilering-c/Dialects.h"

using namespace tilering::python;

void tilering::python::appendToString(MlirStringRef part, void *string) {
  static_cast<std::string *>(string)->append(part.data, part.length);
}

/// Visits at most `budget` locations: a short text can, through aliases, name
/// exponentially many.
static void appendPlaces(MlirLocation loc, std::vector<Place> &places,
                         int &budget) {
  if (--budget < 0)
    return;
  if (mlirLocationIsAFileLineColRange(loc)) {
    MlirStringRef file =
        mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(loc));
    places.push_back({{file.data, file.length},
                      mlirLocationFileLineColRangeGetStartLine(loc),
                      mlirLocationFileLineColRangeGetStartColumn(loc)});
  } else if (mlirLocationIsACallSite(loc)) {
    appendPlaces(mlirLocationCallSiteGetCallee(loc), places, budget);
    appendPlaces(mlirLocationCallSiteGetCaller(loc), places, budget);
  } else if (mlirLocationIsAName(loc)) {
    appendPlaces(mlirLocationNameGetChildLoc(loc), places, budget);
  } else if (mlirLocationIsAFused(loc)) {
    std::vector<MlirLocation> parts(mlirLocationFusedGetNumLocations(loc));
    mlirLocationFusedGetLocations(loc, parts.data());
    size_t before = places.size();
    for (MlirLocation part : parts)
      if (places.size() == before)
        appendPlaces(part, places, budget);
  }
}

static Diagnostic copyDiagnostic(MlirDiagnostic diagnostic) {
  Diagnostic copy{mlirDiagnosticGetSeverity(diagnostic)};
  mlirDiagnosticPrint(diagnostic, appendToString, &copy.message);
  int budget = 256;
  appendPlaces(mlirDiagnosticGetLocation(diagnostic), copy.places, budget);
  for (intptr_t i = 0, e = mlirDiagnosticGetNumNotes(diagnostic); i < e; ++i)
    copy.notes.push_back(copyDiagnostic(mlirDiagnosticGetNote(diagnostic, i)));
  return copy;
}

Context::Context() : context(mlirContextCreateWithThreading(false)) {
  tileRingContextLoadDialects(context);
  auto keep = [](MlirDiagnostic diagnostic, void *self) {
    static_cast<Context *>(self)->diagnostics.push_back(
        copyDiagnostic(diagnostic));
    return mlirLogicalResultSuccess();
  };
  mlirContextAttachDiagnosticHandler(context, keep, this,
                                     /*deleteUserData=*/nullptr);
}

Context::~Context() {
  for (MlirModule module : modules)
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

MlirModule Context::adopt(MlirModule module) {
  if (!mlirModuleIsNull(module))
    modules.push_back(module);
  return module;
}
