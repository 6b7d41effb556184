//===- Source.cpp - Limits on what the compiler parses --------------------===//

#include "tilering/Compiler/Source.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"
#include <pthread.h>

using namespace llvm;
using namespace tilering;

static constexpr uint64_t maxSourceMebibytes = 4;
static constexpr int maxNesting = 256;

static std::optional<SourceFault> checkSize(uint64_t bytes) {
  if (bytes <= maxSourceMebibytes << 20)
    return std::nullopt;
  return SourceFault{"a source file may have at most " +
                     std::to_string(maxSourceMebibytes) + " MiB"};
}

Expected<std::unique_ptr<MemoryBuffer>> tilering::readSource(StringRef path) {
  uint64_t bytes = 0;
  if (!sys::fs::file_size(path, bytes))
    if (std::optional<SourceFault> fault = checkSize(bytes))
      return createStringError(path + ": " + fault->message);
  ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return createFileError(path, file.getError());
  return std::move(*file);
}

/// No text starts with this byte, so a damaged header is reported as one.
bool tilering::isTileIR(StringRef contents) {
  return contents.starts_with("\x7f") && !contents.starts_with("\177ELF");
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

std::unique_ptr<MemoryBuffer>
tilering::admitSource(MemoryBufferRef source,
                      function_ref<void(const SourceFault &)> report) {
  StringRef text = source.getBuffer(), name = source.getBufferIdentifier();
  if (std::optional<SourceFault> fault = checkSize(text.size())) {
    report(*fault);
    return nullptr;
  }
  text.consume_front("\xEF\xBB\xBF"); // The byte order mark of UTF-8.
  std::unique_ptr<MemoryBuffer> copy =
      MemoryBuffer::getMemBufferCopy(text, name);
  if (text.starts_with("ML\xEFR") || isTileIR(text)) // Either is bytecode.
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
  report({message, line, column});
  return nullptr;
}

std::unique_ptr<MemoryBuffer> tilering::admitSource(MemoryBufferRef source) {
  StringRef name = source.getBufferIdentifier();
  return admitSource(source, [&](const SourceFault &fault) {
    if (fault.line == 0)
      WithColor::error() << name << ": ";
    else
      WithColor::error(
          errs(), formatv("{0}:{1}:{2}", name, fault.line, fault.column).str());
    errs() << fault.message << '\n';
  });
}

/// Unlike `llvm::thread`, this does not end the process if it cannot start.
static bool tryOnStack(size_t bytes, function_ref<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  auto start = [](void *work) -> void * {
    (*static_cast<function_ref<void()> *>(work))();
    return nullptr;
  };
  pthread_t thread;
  bool hasStarted = pthread_create(&thread, &attributes, start, &work) == 0;
  pthread_attr_destroy(&attributes);
  if (hasStarted)
    pthread_join(thread, nullptr);
  return hasStarted;
}

void tilering::runOnDeepStack(function_ref<void()> work) {
  // Only the pages that are touched cost anything, but all count against a
  // limit on address space. Ordinary sources need no more than the caller has.
  constexpr size_t stackBytes = size_t{1} << 31;
  if (!tryOnStack(stackBytes, work))
    work();
}
