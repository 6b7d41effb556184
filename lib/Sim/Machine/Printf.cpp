//===- Printf.cpp - Text from the memory of a thread ----------------------===//
//
// The format is the kernel's data. The host's `printf` sees only specifiers
// that are rebuilt from checked parts, one at a time.
//
//===----------------------------------------------------------------------===//

#include "Machine/Printf.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <algorithm>

using namespace llvm;

namespace tilering::sim {

constexpr unsigned maxArguments = 32;
/// Larger widths and precisions are cut to this.
constexpr int maxFieldSize = 4096;

static Expected<uint64_t> readBits(Warp &warp, unsigned lane, uint64_t address,
                                   unsigned size) {
  Location location = resolveGenericAddress(address);
  Expected<uint8_t *> bytes =
      warp.access(lane, location, size, size, Access::Read);
  if (!bytes)
    return bytes.takeError();
  warp.notify(&Observer::didAccess,
              ThreadAccess{ThreadAccess::Kind::Load, lane, getLaneBit(lane),
                           location, size});
  return loadBits(*bytes, size);
}

Expected<std::string> readString(Warp &warp, unsigned lane, uint64_t address,
                                 uint64_t maxSize) {
  if (address == 0)
    return "(null)";
  std::string text;
  while (text.size() < maxSize) {
    Expected<uint64_t> byte = readBits(warp, lane, address + text.size(), 1);
    if (!byte)
      return byte.takeError();
    if (*byte == 0)
      break;
    text += static_cast<char>(*byte);
  }
  return text;
}

namespace {
/// `%[flags][width][.precision][size]type`
struct Specifier {
  /// Removes a specifier from `rest`, which starts after its `%`.
  static std::optional<Specifier> consume(StringRef &rest);

  bool isFloat() const { return StringRef("aAeEfgG").contains(type); }
  bool isSigned() const { return type == 'd' || type == 'i'; }
  bool isInteger() const { return StringRef("diouxX").contains(type); }
  unsigned getValueBytes() const {
    return type == 'c' || (isInteger() && !size.starts_with('l')) ? 4 : 8;
  }

  StringRef flags;
  /// A negative width pads on the right.
  int width = 0;
  bool takesWidth = false;
  /// Negative if there is none.
  int precision = -1;
  StringRef size;
  char type = 0;
};

class Formatter {
public:
  Formatter(Warp &warp, unsigned lane, uint64_t argumentsAddress)
      : warp(warp), lane(lane), argumentsAddress(argumentsAddress) {}

  Expected<Printout> format(StringRef rest);

private:
  Expected<uint64_t> takeArgument(unsigned size);
  Expected<std::string> convert(Specifier specifier);

  Warp &warp;
  unsigned lane;
  uint64_t argumentsAddress;
  uint64_t offset = 0;
  unsigned numArguments = 0;
};
} // namespace

static StringRef consumeAnyOf(StringRef &rest, StringRef characters) {
  StringRef taken = rest.take_front(rest.find_first_not_of(characters));
  rest = rest.drop_front(taken.size());
  return taken;
}

static int consumeFieldSize(StringRef &rest) {
  int size = 0;
  for (char digit : consumeAnyOf(rest, "0123456789"))
    size = std::min((10 * size) + (digit - '0'), maxFieldSize);
  return size;
}

std::optional<Specifier> Specifier::consume(StringRef &rest) {
  Specifier specifier{.flags = consumeAnyOf(rest, "#0+- ")};
  specifier.takesWidth = rest.consume_front("*");
  if (!specifier.takesWidth)
    specifier.width = consumeFieldSize(rest);
  if (rest.consume_front("."))
    specifier.precision = consumeFieldSize(rest);
  specifier.size = consumeAnyOf(rest, "hl");
  if (rest.empty() || !StringRef("aAcdeEfgGiopsuxX").contains(rest.front()) ||
      !is_contained({"", "h", "l", "ll"}, specifier.size))
    return std::nullopt;
  specifier.type = rest.front();
  rest = rest.drop_front();
  return specifier;
}

static std::string formatNumber(const Specifier &specifier, uint64_t bits) {
  std::string checked = "%";
  // C leaves `#` undefined for decimal integers.
  for (char flag :
       StringRef(StringRef("diu").contains(specifier.type) ? "0+- " : "#0+- "))
    if (specifier.flags.contains(flag))
      checked += flag;
  checked += specifier.isFloat() ? "*.*" : "*.*ll";
  checked += specifier.type;
  auto print = [&](auto value) {
    std::string text;
    raw_string_ostream(text)
        << format(checked.c_str(), specifier.width, specifier.precision, value);
    return text;
  };
  if (specifier.isFloat())
    return print(bit_cast<double>(bits));
  unsigned width = specifier.size == "h" ? 16 : 8 * specifier.getValueBytes();
  if (specifier.isSigned())
    return print(static_cast<long long>(SignExtend64(bits, width)));
  return print(static_cast<unsigned long long>(bits & maxUIntN(width)));
}

static std::string pad(const Specifier &specifier, std::string text) {
  size_t width = std::abs(specifier.width);
  bool padsRight = specifier.width < 0 || specifier.flags.contains('-');
  text.insert(padsRight ? text.size() : 0, width - std::min(width, text.size()),
              ' ');
  return text;
}

Expected<uint64_t> Formatter::takeArgument(unsigned size) {
  ++numArguments;
  offset = alignTo(offset, size) + size;
  return readBits(warp, lane, argumentsAddress + offset - size, size);
}

Expected<std::string> Formatter::convert(Specifier specifier) {
  uint64_t bits = 0;
  if (specifier.takesWidth) {
    if (Error error = takeArgument(4).moveInto(bits))
      return error;
    specifier.width =
        std::clamp(static_cast<int>(bits), -maxFieldSize, maxFieldSize);
  }
  if (Error error = takeArgument(specifier.getValueBytes()).moveInto(bits))
    return error;
  if (specifier.isFloat() || specifier.isInteger())
    return formatNumber(specifier, bits);
  if (specifier.type == 'c')
    return pad(specifier, std::string(1, static_cast<char>(bits)));
  if (specifier.type == 'p')
    return pad(specifier, bits == 0 ? "(nil)" : formatv("{0:x}", bits).str());
  Expected<std::string> text =
      readString(warp, lane, bits,
                 specifier.precision < 0 ? UINT64_MAX : specifier.precision);
  if (!text)
    return text;
  return pad(specifier, std::move(*text));
}

Expected<Printout> Formatter::format(StringRef rest) {
  std::string text;
  while (rest.contains('%')) {
    auto [before, after] = rest.split('%');
    text += before;
    rest = after;
    std::optional<Specifier> specifier = Specifier::consume(after);
    if (!specifier || numArguments + specifier->takesWidth >= maxArguments) {
      rest.consume_front("%");
      text += '%';
      continue;
    }
    Expected<std::string> piece = convert(*specifier);
    if (!piece)
      return piece.takeError();
    text += *piece;
    rest = after;
  }
  text += rest;
  return Printout{std::move(text), numArguments};
}

Expected<Printout> formatPrintf(Warp &warp, unsigned lane,
                                uint64_t formatAddress,
                                uint64_t argumentsAddress) {
  Expected<std::string> text = readString(warp, lane, formatAddress);
  if (!text)
    return text.takeError();
  return Formatter(warp, lane, argumentsAddress).format(*text);
}

} // namespace tilering::sim
