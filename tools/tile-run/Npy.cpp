//===- Npy.cpp - NumPy's .npy files ---------------------------------------===//
//
// A file is a magic string, a version, the length of a header, the header, and
// the elements. The header is a Python dictionary with three fixed keys.
//
//===----------------------------------------------------------------------===//

#include "Npy.h"

#include "tilering/Runtime/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/EndianStream.h"

#include <algorithm>

using namespace llvm;
using namespace tilering;

static constexpr StringLiteral magic = "\x93NUMPY";

static bool isFp8(ElementType type) {
  return isFloat(type) && getByteWidth(type) == 1;
}

static ElementType getStoredType(ElementType type) {
  return type == ElementType::BF16 || isFp8(type) ? ElementType::F32 : type;
}

/// Returns NumPy's code for the type in a file, without a byte order: "f2".
static std::string getTypeCode(ElementType type) {
  return formatv("{0}{1}", isFloat(type) ? 'f' : 'i',
                 getByteWidth(getStoredType(type)));
}

/// Rounds to nearest even. In fp8, what would overflow saturates, and so does
/// an infinity that the type lacks.
static APFloat roundTo(ElementType type, const APFloat &value) {
  APFloat rounded = value;
  bool losesInfo = false;
  rounded.convert(getSemantics(type), APFloat::rmNearestTiesToEven, &losesInfo);
  bool overflows = value.isInfinity() ? rounded.isNaN()
                                      : value.isFinite() && !rounded.isFinite();
  if (overflows && isFp8(type))
    return APFloat::getLargest(getSemantics(type), value.isNegative());
  return rounded;
}

/// Converts to or from the type that a file holds.
static HostArray convert(const HostArray &from, ElementType type) {
  size_t count = from.getElementCount();
  HostArray to{type, from.sizes,
               std::vector<uint8_t>(count * getByteWidth(type))};
  for (size_t i = 0; i < count; ++i) {
    APFloat value(getSemantics(from.type),
                  APInt(8 * getByteWidth(from.type), from.getBits(i)));
    to.setBits(i, roundTo(type, value).bitcastToAPInt().getZExtValue());
  }
  return to;
}

namespace {
struct Header {
  StringRef type;
  bool isFortranOrder = false;
  Extents sizes;
};

class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : rest(text) {}

  Expected<Header> parse() {
    if (!consume("{"))
      return expected("'{'");
    Header header;
    SmallVector<StringRef, 3> missing = {"descr", "fortran_order", "shape"};
    while (!consume("}")) {
      StringRef key;
      if (!consumeString(key) || !consume(":"))
        return expected("a key and ':'");
      if (!is_contained(missing, key))
        return makeError("the header has an unknown or repeated key '{0}'",
                         key);
      erase(missing, key);
      if (Error error = parseValue(key, header))
        return error;
      if (!consume(",") && !peek("}"))
        return expected("',' or '}'");
    }
    if (!missing.empty())
      return makeError("the header has no key '{0}'", missing.front());
    return header;
  }

private:
  Error parseValue(StringRef key, Header &header) {
    if (key == "descr")
      return consumeString(header.type) ? Error::success()
                                        : expected("a type without fields");
    if (key == "fortran_order") {
      header.isFortranOrder = consume("True");
      return header.isFortranOrder || consume("False")
                 ? Error::success()
                 : expected("True or False");
    }
    if (!consume("("))
      return expected("'('");
    while (!consume(")")) {
      if (peek("-") || rest.consumeInteger(10, header.sizes.emplace_back()))
        return expected("a size");
      consume("L"); // Python 2 marked long integers.
      if (!consume(",") && !peek(")"))
        return expected("',' or ')'");
    }
    return Error::success();
  }

  bool peek(StringRef token) {
    rest = rest.ltrim();
    return rest.starts_with(token);
  }

  bool consume(StringRef token) {
    return peek(token) && rest.consume_front(token);
  }

  bool consumeString(StringRef &text) {
    for (StringRef quote : {"'", "\""})
      if (consume(quote)) {
        std::tie(text, rest) = rest.split(quote);
        return true;
      }
    return false;
  }

  Error expected(StringRef what) const {
    std::string found;
    raw_string_ostream(found).write_escaped(rest.take_front(20).rtrim());
    return makeError("malformed header: expected {0} at \"{1}\"", what, found);
  }

  StringRef rest;
};
} // namespace

static Error checkRemaining(StringRef rest, uint64_t bytes, StringRef what) {
  if (rest.size() >= bytes)
    return Error::success();
  return makeError("the file is truncated: {0} needs {1} bytes, but {2} remain",
                   what, bytes, rest.size());
}

/// Removes everything before the elements from `rest`.
static Expected<Header> consumeHeader(StringRef &rest) {
  if (!magic.starts_with(rest.take_front(magic.size())))
    return makeError("not a .npy file: it does not start with \\x93NUMPY");
  if (Error error = checkRemaining(rest, magic.size() + 2, "the signature"))
    return error;
  unsigned major = rest.bytes_begin()[magic.size()];
  if (major < 1 || major > 3)
    return makeError("the .npy version must be from 1 to 3, but is {0}", major);
  rest = rest.drop_front(magic.size() + 2);

  size_t lengthBytes = major == 1 ? 2 : 4;
  if (Error error = checkRemaining(rest, lengthBytes, "the header's length"))
    return error;
  size_t length = major == 1 ? support::endian::read16le(rest.data())
                             : support::endian::read32le(rest.data());
  rest = rest.drop_front(lengthBytes);
  if (Error error = checkRemaining(rest, length, "the header"))
    return error;
  StringRef text = rest.take_front(length);
  rest = rest.drop_front(length);
  return HeaderParser(text).parse();
}

/// Returns the strides of the elements in a file.
static Extents getStrides(const Header &header) {
  Extents strides(header.sizes.size());
  uint64_t stride = 1;
  for (size_t i = 0; i < strides.size(); ++i) {
    size_t dimension = header.isFortranOrder ? i : strides.size() - 1 - i;
    strides[dimension] = stride;
    stride *= header.sizes[dimension];
  }
  return strides;
}

/// Returns the type of the array that a file with `header` becomes.
static Expected<ElementType> chooseType(const Header &header,
                                        std::optional<ElementType> expected) {
  StringRef code = header.type.ltrim("<>|=");
  if (expected) {
    // A kernel's integers have no sign, and it keeps a Boolean in a byte.
    std::string asSigned = code == "b1" ? "i1"
                           : code.starts_with('u')
                               ? ("i" + code.drop_front()).str()
                               : code.str();
    if (asSigned == getTypeCode(*expected))
      return *expected;
    return makeError("the elements must be {0} (NumPy's '<{1}'), but are '{2}'",
                     stringifyElementType(*expected), getTypeCode(*expected),
                     header.type);
  }
  using enum ElementType;
  for (ElementType type : {I8, I16, I32, I64, F16, F32, F64})
    if (code == getTypeCode(type))
      return type;
  return makeError("the elements must be signed integers or floats of at most "
                   "64 bits, but are '{0}'",
                   header.type);
}

Expected<HostArray> tilering::parseNpy(StringRef contents,
                                       std::optional<ElementType> type) {
  Expected<Header> header = consumeHeader(contents);
  if (!header)
    return header.takeError();
  Expected<ElementType> chosen = chooseType(*header, type);
  if (!chosen)
    return chosen.takeError();
  ElementType stored = getStoredType(*chosen);

  Expected<uint64_t> bytes = getPackedBytes(stored, header->sizes);
  if (!bytes)
    return bytes.takeError();
  if (Error error = checkRemaining(contents, *bytes, "the data"))
    return error;
  if (contents.size() > *bytes)
    return makeError("the data must have {0} bytes, but has {1}", *bytes,
                     contents.size());

  HostArray array{stored, header->sizes, std::vector<uint8_t>(*bytes)};
  array.gather(contents.bytes_begin(), getStrides(*header));
  if (header->type.starts_with('>'))
    for (auto at = array.bytes.begin(); at != array.bytes.end();
         at += getByteWidth(stored))
      std::reverse(at, at + getByteWidth(stored));
  if (stored != *chosen)
    return convert(array, *chosen);
  return array;
}

void tilering::printNpy(const HostArray &array, raw_ostream &os) {
  if (ElementType stored = getStoredType(array.type); stored != array.type)
    return printNpy(convert(array, stored), os);

  std::string header = "{'descr': '<" + getTypeCode(array.type) +
                       "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.sizes)
    header += std::to_string(size) + ",";
  header += ")}";
  // The format pads the header so that the elements start at a multiple of 64.
  size_t prefixBytes = magic.size() + 4;
  header.resize(alignTo(prefixBytes + header.size() + 1, 64) - prefixBytes,
                ' ');
  header.back() = '\n';

  os << magic << '\1' << '\0';
  support::endian::write<uint16_t>(os, header.size(), endianness::little);
  os << header << toStringRef(array.bytes);
}
