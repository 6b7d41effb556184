//===- WriteTables.cpp - Writes the pages that come from tables -----------===//

#include "Diff/Rules.h"
#include "Target/TileIR/OpTable.h"
#include "llvm/Support/Error.h"

using namespace llvm;
using namespace tilering;

/// The one argument is the folder of the pages.
int main(int argc, char **argv) {
  ExitOnError check("tilering-write-tables: error: ");
  if (argc != 2)
    check(createStringError("expected a folder"));
  auto write = [&](StringRef name, void (*print)(raw_ostream &)) {
    check(writeToOutput((argv[1] + Twine("/") + name).str(),
                        [&](raw_ostream &os) {
                          print(os);
                          return Error::success();
                        }));
  };
  write("tile-diff-rules.md", diff::printRules);
  write("tile-ir-ops.md", tileir::printOpCoverage);
  return 0;
}
