//===- LineTables.cpp - Source locations in PTX ---------------------------===//
//
// Upstream's pass for this passes file names on as they are, which ptxas
// cannot always read.
//
//===----------------------------------------------------------------------===//

#include "LineTables.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"

using namespace mlir;

/// Returns null if `loc` names no file. A callee comes before its caller.
static FileLineColRange findPlace(Location loc) {
  auto place = loc->findInstanceOf<FileLineColRange>();
  return place && !place.getFilename().empty() ? place : nullptr;
}

/// A string of PTX is ASCII and has no escapes, so other bytes are written as
/// in a URL. With no directory, the name stays as relative as it was.
static LLVM::DIFileAttr getFile(FileLineColRange place) {
  std::string name;
  for (char c : place.getFilename()) {
    if (llvm::isPrint(c) && c != '"' && c != '\\')
      name += c;
    else
      name += '%' + llvm::toHex(StringRef(&c, 1));
  }
  return LLVM::DIFileAttr::get(place.getContext(), name, /*directory=*/"");
}

static LLVM::DISubprogramAttr createSubprogram(LLVM::LLVMFuncOp function,
                                               FileLineColRange place) {
  MLIRContext *context = function.getContext();
  auto createId = [&] { return DistinctAttr::create(UnitAttr::get(context)); };
  LLVM::DIFileAttr file = getFile(place);
  // Any fuller kind of information would add sections of DWARF to the PTX.
  auto unit = LLVM::DICompileUnitAttr::get(
      createId(), llvm::dwarf::DW_LANG_C, file,
      StringAttr::get(context, "TileRing"), /*isOptimized=*/true,
      LLVM::DIEmissionKind::DebugDirectivesOnly);
  return LLVM::DISubprogramAttr::get(
      context, createId(), unit, file, function.getSymNameAttr(),
      function.getSymNameAttr(), file, place.getStartLine(),
      place.getStartLine(),
      LLVM::DISubprogramFlags::Definition | LLVM::DISubprogramFlags::Optimized,
      LLVM::DISubroutineTypeAttr::get(context, llvm::dwarf::DW_CC_normal, {}),
      /*retainedNodes=*/{}, /*annotations=*/{});
}

void tilering::addLineTable(LLVM::LLVMFuncOp function) {
  // A kernel with no place of its own borrows that of an op.
  FileLineColRange start;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    start = findPlace(op->getLoc());
    return start ? WalkResult::interrupt() : WalkResult::advance();
  });
  if (function.isExternal() || !start)
    return;

  MLIRContext *context = function.getContext();
  LLVM::DISubprogramAttr subprogram = createSubprogram(function, start);
  auto addScope = [&](Location loc) -> Location {
    FileLineColRange place = findPlace(loc);
    if (!place)
      return UnknownLoc::get(context);
    Attribute scope = subprogram;
    if (place.getFilename() != start.getFilename())
      scope = LLVM::DILexicalBlockFileAttr::get(subprogram, getFile(place),
                                                /*discriminator=*/0);
    Location point = FileLineColLoc::get(
        place.getFilename(), place.getStartLine(), place.getStartColumn());
    return FusedLoc::get(context, point, scope);
  };

  // Each op of the source has become many.
  DenseMap<Location, LocationAttr> scoped;
  function.getBody().walk([&](Operation *op) {
    LocationAttr &loc = scoped[op->getLoc()];
    if (!loc)
      loc = addScope(op->getLoc());
    op->setLoc(loc);
  });
  function->setLoc(addScope(start));
}
