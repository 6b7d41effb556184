//===- Inputs.cpp - Kernel arguments from the command line ----------------===//

#include "Inputs.h"

#include "Files.h"
#include "Npy.h"
#include "tilering/Runtime/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tilering;

/// Leaves room for the header of the largest array.
static constexpr uint64_t maxNpyBytes = maxArrayBytes + (1U << 20U);

/// Integers have no sign in MLIR, so both readings of the bits are accepted.
static Expected<uint64_t> parseInteger(StringRef word, ElementType type) {
  unsigned width = 8 * getByteWidth(type);
  if (int64_t value = 0; !word.getAsInteger(10, value) && isIntN(width, value))
    return value;
  if (uint64_t value = 0;
      !word.getAsInteger(10, value) && isUIntN(width, value))
    return value;
  return makeError("expected an integer that fits {0}, but got '{1}'",
                   stringifyElementType(type), word);
}

static Expected<uint64_t> parseFloat(StringRef word, ElementType type) {
  APFloat value(getSemantics(type));
  std::optional<APFloat::opStatus> status = expectedToOptional(
      value.convertFromString(word, APFloat::rmNearestTiesToEven));
  // A type without infinities reads one as a NaN.
  bool isLostInfinity = value.isNaN() && word.contains_insensitive("inf");
  if (!status || (*status & APFloat::opOverflow) || isLostInfinity)
    return makeError("expected a number that fits {0}, but got '{1}'",
                     stringifyElementType(type), word);
  return value.bitcastToAPInt().getZExtValue();
}

static Expected<HostArray> parseShape(StringRef word, ElementType expected) {
  Extents sizes;
  StringRef rest = word;
  bool isMalformed = false;
  while (!isMalformed && !rest.empty() && isDigit(rest.front()))
    isMalformed = rest.consumeInteger(10, sizes.emplace_back()) ||
                  !rest.consume_front("x");
  std::optional<ElementType> type = symbolizeElementType(rest);
  if (isMalformed || !type)
    return makeError(
        "expected a .npy file or a shape such as 64x64x{0}, but got '{1}'",
        stringifyElementType(expected), word);
  if (*type != expected)
    return makeError("the type must be {0}, but is {1}",
                     stringifyElementType(expected), rest);
  return HostArray::create(expected, sizes);
}

static Expected<HostArray> readNpy(StringRef path, ElementType type) {
  auto file = readFile(path, maxNpyBytes);
  if (!file)
    return file.takeError();
  Expected<HostArray> array = parseNpy((*file)->getBuffer(), type);
  if (!array)
    return createFileError(path, array.takeError());
  return array;
}

static Expected<Input> parseInput(const Argument &argument, StringRef word,
                                  uint64_t seed, size_t position) {
  if (!argument.isArray)
    return isFloat(argument.type) ? parseFloat(word, argument.type)
                                  : parseInteger(word, argument.type);

  bool isFile = word.ends_with(".npy");
  Expected<HostArray> array =
      isFile ? readNpy(word, argument.type) : parseShape(word, argument.type);
  if (!array)
    return array.takeError();
  if (array->sizes.size() != argument.sizes.size())
    return makeError("the rank must be {0}, but is {1}", argument.sizes.size(),
                     array->sizes.size());
  if (!isFile)
    array->randomize(seed, position);
  return std::move(*array);
}

Expected<std::vector<Input>> tilering::parseInputs(ArrayRef<Argument> arguments,
                                                   ArrayRef<std::string> words,
                                                   uint64_t seed) {
  if (words.size() != arguments.size()) {
    SmallVector<StringRef> names;
    for (const Argument &argument : arguments)
      names.push_back(argument.name);
    return makeError("the number of arguments must be {0} ({1}), but is {2}",
                     arguments.size(), join(names, ", "), words.size());
  }
  std::vector<Input> inputs;
  for (auto [position, argument, word] : enumerate(arguments, words))
    if (Error error =
            parseInput(argument, StringRef(word).trim(), seed, position)
                .moveInto(inputs.emplace_back()))
      return locate(describeArgument(arguments, position), std::move(error));
  return inputs;
}
