//===- Source.cpp - Limits on what the tools parse ------------------------===//

#include "support/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Support/thread.h"

using namespace llvm;
using namespace tilering;

static constexpr uint64_t maxSourceMebibytes = 4;
static constexpr int maxNesting = 256;

static Error checkSize(StringRef name, uint64_t bytes) {
  if (bytes <= maxSourceMebibytes << 20)
    return Error::success();
  return createStringError(name + ": a source file may have at most " +
                           Twine(maxSourceMebibytes) + " MiB");
}

Expected<std::unique_ptr<MemoryBuffer>> tilering::readSource(StringRef path) {
  uint64_t bytes = 0;
  if (!sys::fs::file_size(path, bytes))
    if (Error error = checkSize(path, bytes))
      return error;
  ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return createFileError(path, file.getError());
  return std::move(*file);
}

/// Returns the first bracket that is nested too deeply, or null.
static const char *findDeepBracket(StringRef text) {
  SmallVector<char> open;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (text.substr(at).starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\';
    } else if (size_t kind = StringRef("([{<").find(c);
               kind != StringRef::npos) {
      open.push_back(")]}>"[kind]);
      if (open.size() > maxNesting)
        return text.data() + at;
    } else if (!open.empty() && c == open.back() &&
               !(c == '>' && text[at - 1] == '-')) {
      open.pop_back();
    }
  }
  return nullptr;
}

std::unique_ptr<MemoryBuffer> tilering::admitSource(MemoryBufferRef source) {
  StringRef text = source.getBuffer(), name = source.getBufferIdentifier();
  if (Error error = checkSize(name, text.size())) {
    WithColor::error() << toString(std::move(error)) << '\n';
    return nullptr;
  }
  text.consume_front("\xEF\xBB\xBF"); // The byte order mark of UTF-8.
  std::unique_ptr<MemoryBuffer> copy =
      MemoryBuffer::getMemBufferCopy(text, name);
  if (mlir::isBytecode(*copy))
    return copy;

  text = copy->getBuffer();
  const char *fault = findDeepBracket(text);
  std::string message =
      "brackets are nested more than " + std::to_string(maxNesting) + " deep";
  if (size_t zero = text.find('\0'); zero != StringRef::npos) {
    fault = text.data() + zero;
    message = "a source file must be UTF-8 text, but this one has a zero byte";
  }
  if (!fault)
    return copy;

  SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(copy), SMLoc());
  auto [line, column] = sources.getLineAndColumn(SMLoc::getFromPointer(fault));
  WithColor::error(errs(),
                   (name + ":" + Twine(line) + ":" + Twine(column)).str())
      << message << '\n';
  return nullptr;
}

void tilering::runOnDeepStack(function_ref<void()> work) {
  // Only the pages that are touched cost anything.
  constexpr unsigned stackBytes = 1u << 31;
  thread(std::optional(stackBytes), work).join();
}
