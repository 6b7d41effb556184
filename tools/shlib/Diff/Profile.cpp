//===- Profile.cpp - The launches in a trace ------------------------------===//

#include "Profile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace tilering::diff;

static constexpr uint64_t maxTraceMebibytes = 256;
/// LLVM's parser recurses on brackets.
static constexpr size_t maxNesting = 256;

static bool isNestedTooDeeply(StringRef text) {
  size_t depth = 0;
  bool isQuoted = false;
  for (size_t at = 0; at < text.size() && depth <= maxNesting; ++at) {
    if (text[at] == '\\')
      ++at;
    else if (text[at] == '"')
      isQuoted = !isQuoted;
    else if (!isQuoted && (text[at] == '[' || text[at] == '{'))
      ++depth;
    else if (!isQuoted && (text[at] == ']' || text[at] == '}') && depth > 0)
      --depth;
  }
  return depth > maxNesting;
}

static Expected<json::Value> readJson(StringRef path) {
  uint64_t bytes = 0;
  if (!sys::fs::file_size(path, bytes) && bytes > maxTraceMebibytes << 20)
    return createStringError("a trace may have at most " +
                             Twine(maxTraceMebibytes) + " MiB");
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return errorCodeToError(file.getError());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF"); // The byte order mark of UTF-8.
  if (text.starts_with("\x1f\x8b"))
    return createStringError("the trace is compressed; unpack it with gunzip");
  if (isNestedTooDeeply(text))
    return createStringError("brackets are nested more than " +
                             Twine(maxNesting) + " deep");
  return json::parse(text);
}

/// Adds the three extents that `key` has in `arguments`, if it is there.
static Error addSize(const json::Object *arguments, StringRef key,
                     std::set<std::string> &sizes) {
  const json::Value *value = arguments ? arguments->get(key) : nullptr;
  if (!value)
    return Error::success();
  std::vector<int64_t> extents;
  json::Path::Root root;
  if (!json::fromJSON(*value, extents, root) || extents.size() != 3)
    return createStringError("the '" + key +
                             "' of a kernel must be three integers");
  sizes.insert(join(map_range(extents, itostr), "x"));
  return Error::success();
}

Expected<Profile> Profile::read(StringRef path) {
  Expected<json::Value> trace = readJson(path);
  if (!trace)
    return createFileError(path, trace.takeError());
  const json::Object *top = trace->getAsObject();
  const json::Array *events =
      top ? top->getArray("traceEvents") : trace->getAsArray();
  if (!events)
    return createStringError(path + " is not a trace: it has no 'traceEvents'");

  Profile profile;
  profile.path = path;
  for (const json::Value &each : *events) {
    const json::Object *event = each.getAsObject();
    if (!event ||
        !event->getString("cat").value_or("").equals_insensitive("kernel"))
      continue;
    Launches &launches = profile.kernels[event->getString("name").value_or("")];
    const json::Object *arguments = event->getObject("args");
    if (Error error = joinErrors(addSize(arguments, "grid", launches.grids),
                                 addSize(arguments, "block", launches.blocks)))
      return createFileError(path, std::move(error));
  }
  return profile;
}

/// NVIDIA's compiler keeps a kernel's name, and ours has two entries for it.
std::vector<std::string> Profile::getSymbols(StringRef kernel) const {
  std::vector<std::string> symbols = {kernel.str(), ("tile_" + kernel).str(),
                                      ("tile_" + kernel + "_general").str()};
  erase_if(symbols, [&](const std::string &symbol) {
    return !kernels.contains(symbol);
  });
  return symbols;
}

std::string Profile::list(StringRef kernel,
                          std::set<std::string> Launches::*sizes) const {
  std::set<std::string> all;
  for (const std::string &symbol : getSymbols(kernel))
    all.insert((kernels.at(symbol).*sizes).begin(),
               (kernels.at(symbol).*sizes).end());
  return join(all, " and ");
}
