//===- BundlePrinter.cpp - Bundles and manifests to JSON ------------------===//

#include "BundleSchema.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;
using namespace tilering;

namespace {
class Printer {
public:
  Printer(raw_ostream &os, unsigned indent, unsigned version)
      : stream(os, indent), version(version) {}

  /// Returns the oldest format version that holds all that was printed.
  unsigned getNeededVersion() const { return neededVersion; }

  void header() {
    stream.attribute("format", schema::formatName);
    stream.attribute("version", version);
  }

  template <typename T>
  void field(StringRef key, const T &value) {
    stream.attributeBegin(key);
    print(value);
    stream.attributeEnd();
  }

  template <typename T>
  void fieldSince(unsigned firstVersion, StringRef key, const T &value,
                  const T &implied) {
    if (value != implied)
      neededVersion = std::max(neededVersion, firstVersion);
    if (version >= firstVersion)
      field(key, value);
  }

  void binary(StringRef key, StringRef checksumKey, StringRef bytes) {
    stream.attribute(key, encodeBase64(bytes));
    stream.attribute(checksumKey, schema::getChecksum(bytes));
  }

  template <typename T>
  void print(const T &value) {
    if constexpr (std::is_integral_v<T>)
      stream.value(value);
    else if constexpr (std::is_enum_v<T>)
      stream.value(schema::getSpelling(value));
    else if constexpr (requires { value.begin(); })
      stream.array([&] {
        for (const auto &element : value)
          print(element);
      });
    else
      stream.object([&] { schema::mapFields(*this, value); });
  }

  template <typename T>
  void print(const std::optional<T> &value) {
    if (value)
      print(*value);
    else
      stream.value(nullptr);
  }

  void print(ElementType type) { stream.value(stringifyElementType(type)); }

  void print(const std::string &text) {
    // Reasons quote file names, which need not be UTF-8.
    stream.value(json::isUTF8(text) ? text : json::fixUTF8(text));
  }

private:
  json::OStream stream;
  unsigned version;
  unsigned neededVersion = 1;
};
} // namespace

std::string schema::getChecksum(StringRef bytes) {
  return toHex(SHA256::hash(arrayRefFromStringRef(bytes)), /*LowerCase=*/true);
}

static std::string printOnOneLine(const auto &object) {
  std::string text;
  raw_string_ostream os(text);
  Printer(os, /*indent=*/0, schema::newestVersion).print(object);
  return text;
}

std::string tilering::printManifest(const KernelManifest &manifest) {
  return printOnOneLine(manifest);
}

std::string tilering::printSignature(const Signature &signature) {
  return printOnOneLine(signature);
}

/// Returns the oldest format version that holds `bundle`, which is the one that
/// the most runtimes read.
static unsigned findOldestVersion(const Bundle &bundle) {
  raw_null_ostream nowhere;
  Printer trial(nowhere, /*indent=*/0, schema::newestVersion);
  trial.print(bundle);
  return trial.getNeededVersion();
}

std::string tilering::printBundle(const Bundle &bundle) {
  std::string text;
  raw_string_ostream os(text);
  Printer(os, /*indent=*/1, findOldestVersion(bundle)).print(bundle);
  os << '\n';
  return text;
}
