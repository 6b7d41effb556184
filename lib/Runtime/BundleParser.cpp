//===- BundleParser.cpp - JSON to bundles and manifests -------------------===//

#include "BundleSchema.h"
#include "tilering/Runtime/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"

#include <limits>

using namespace llvm;
using namespace tilering;

static constexpr int maxNesting = 32;
static constexpr size_t maxValues = size_t{1} << 20;

namespace {
/// Reads one JSON value. Unlike `json::ObjectMapper` it refuses unknown fields,
/// which might hold something that a launch must honour, and quotes the
/// offending value.
class Parser {
public:
  /// The first failure of this parser or its children is left in `failure`.
  Parser(const json::Value &source, std::string path, unsigned version,
         std::string &failure)
      : source(source), path(std::move(path)), version(version),
        failure(failure) {}

  void header() {
    if (source.getAsObject()->getString("format") != schema::formatName)
      return fail(formatv("not a bundle: 'format' must be \"{0}\"",
                          schema::formatName));
    knownKeys.push_back("format");
    field("version", version);
    if (version > schema::newestVersion)
      fail(formatv("the bundle has format version {0}, but this runtime reads "
                   "only up to version {1}; upgrade TileRing",
                   version, schema::newestVersion));
    else if (version == 0)
      fail("there is no format version 0");
  }

  template <typename T>
  void field(StringRef key, T &result) {
    if (!failure.empty())
      return;
    knownKeys.push_back(key);
    const json::Value *value = source.getAsObject()->get(key);
    if (!value)
      return fail("missing field '" + key + "'");
    Parser(*value, path.empty() ? key.str() : path + "." + key.str(), version,
           failure)
        .parse(result);
  }

  template <typename T>
  void fieldSince(unsigned firstVersion, StringRef key, T &result,
                  const T &implied) {
    if (version >= firstVersion)
      field(key, result);
    else
      result = implied;
  }

  void binary(StringRef key, StringRef checksumKey, std::string &result) {
    std::string encoded, checksum;
    field(key, encoded);
    field(checksumKey, checksum);
    std::vector<char> bytes;
    if (Error error = decodeBase64(encoded, bytes))
      return fail("'" + key + "' is damaged: " + toString(std::move(error)));
    result.assign(bytes.begin(), bytes.end());
    if (schema::getChecksum(result) != checksum)
      fail("'" + key + "' is damaged: it does not match '" + checksumKey + "'");
  }

  template <typename T>
    requires std::is_class_v<T>
  void parse(T &result) {
    const json::Object *object = source.getAsObject();
    if (!object)
      return expected("an object");
    schema::mapFields(*this, result);
    for (const auto *entry : json::sortedElements(*object))
      if (StringRef key = entry->first; !is_contained(knownKeys, key))
        return fail("unknown field '" + key + "'");
  }

  template <typename T>
    requires std::is_enum_v<T>
  void parse(T &result) {
    for (const auto &[kind, spelling] : schema::getSpellings(result))
      if (source.getAsString() == spelling) {
        result = kind;
        return;
      }
    expected("a known kind");
  }

  template <typename T>
  void parse(std::optional<T> &result) {
    if (!source.getAsNull())
      parse(result.emplace());
  }

  template <typename T>
  void parse(std::vector<T> &result) {
    const json::Array *array = source.getAsArray();
    if (!array)
      return expected("an array");
    for (size_t i = 0; i < array->size() && failure.empty(); ++i)
      Parser((*array)[i], formatv("{0}[{1}]", path, i), version, failure)
          .parse(result.emplace_back());
  }

  void parse(std::array<unsigned, 3> &result) {
    std::vector<unsigned> elements;
    parse(elements);
    if (elements.size() != result.size())
      return fail(
          formatv("expected 3 elements, but found {0}", elements.size()));
    copy(elements, result.begin());
  }

  void parse(unsigned &result) {
    takeInteger(result, "an unsigned 32-bit integer");
  }
  void parse(int &result) { takeInteger(result, "a 32-bit integer"); }
  void parse(int64_t &result) { takeInteger(result, "a 64-bit integer"); }
  void parse(bool &result) { take(source.getAsBoolean(), result, "a boolean"); }
  void parse(std::string &result) {
    take(source.getAsString(), result, "a string");
  }
  void parse(ElementType &result) {
    take(symbolizeElementType(source.getAsString().value_or("")), result,
         "an element type");
  }

private:
  template <typename From, typename To>
  void take(const std::optional<From> &value, To &result, StringRef what) {
    if (!value)
      return expected(what);
    result = *value;
  }

  /// LLVM reads a number that no integer type holds as a double, and its own
  /// conversion lets 2^63 through, which overflows.
  std::optional<int64_t> getInteger() const {
    if (source.getAsNumber() >= 0x1p63 && !source.getAsUINT64())
      return std::nullopt;
    return source.getAsInteger();
  }

  template <typename T>
  void takeInteger(T &result, StringRef what) {
    std::optional<int64_t> value = getInteger();
    if (!value || !std::in_range<T>(*value))
      return expected(what);
    result = static_cast<T>(*value);
  }

  void expected(StringRef what) {
    constexpr size_t maxQuoted = 40;
    std::string found = formatv("{0}", source);
    if (found.size() > maxQuoted)
      found.replace(maxQuoted, std::string::npos, "...");
    fail("expected " + what + ", but found " + found);
  }

  void fail(const Twine &message) {
    if (failure.empty())
      failure = path.empty() ? message.str() : path + ": " + message.str();
  }

  const json::Value &source;
  std::string path;
  /// The format version, which a bundle's header replaces.
  unsigned version;
  std::string &failure;
  SmallVector<StringRef, 12> knownKeys;
};
} // namespace

/// LLVM's JSON parser recurses without a bound, and takes some 5 KiB for even a
/// small object, so the depth and the number of values are checked first.
static Error checkStructure(StringRef text) {
  int depth = 0;
  size_t numValues = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\' ? 1 : 0;
    else if (c == ']' || c == '}')
      --depth;
    else if ((c == '[' || c == '{') && ++depth > maxNesting)
      return makeError("byte {0}: nesting is limited to {1} levels", i,
                       maxNesting);
    else if ((c == '[' || c == '{' || c == ',') && ++numValues > maxValues)
      return makeError("byte {0}: a bundle is limited to {1} values", i,
                       maxValues);
  }
  return Error::success();
}

template <typename T>
static Expected<T> parseDocument(StringRef text, Error (*verify)(const T &)) {
  if (text.size() > maxBundleBytes)
    return makeError("a bundle is limited to {0} bytes, but this one has {1}",
                     maxBundleBytes, text.size());
  if (Error error = checkStructure(text))
    return error;
  Expected<json::Value> document = json::parse(text);
  if (!document)
    return makeError("truncated or malformed JSON at {0}",
                     toString(document.takeError()));

  T result;
  std::string failure;
  Parser(*document, "", schema::newestVersion, failure).parse(result);
  if (!failure.empty())
    return createStringError(failure);
  if (Error error = verify(result))
    return error;
  return result;
}

Expected<KernelManifest> tilering::parseManifest(StringRef json) {
  return parseDocument(json, verifyManifest);
}

Expected<Signature> tilering::parseSignature(StringRef json) {
  // A signature is as trusted as the machine code that it comes with.
  return parseDocument<Signature>(
      json, [](const Signature &) -> Error { return Error::success(); });
}

Expected<Bundle> tilering::parseBundle(StringRef contents) {
  return parseDocument(contents, verifyBundle);
}
