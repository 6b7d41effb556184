//===- Replay.cpp - Runs a fuzz target on files, without libFuzzer --------===//
//
// Prints one line for each file: `accepted`, or the reader's refusal.
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

int main(int argc, char **argv) {
  for (const char *path : ArrayRef(argv, argc).drop_front()) {
    ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
    if (!file) {
      errs() << "error: " << path << ": " << file.getError().message() << '\n';
      return 1;
    }
    if (Error error = tilering::fuzz::readInput((*file)->getBuffer()))
      outs().write_escaped(toString(std::move(error))) << '\n';
    else
      outs() << "accepted\n";
    outs().flush();
  }
  return 0;
}
