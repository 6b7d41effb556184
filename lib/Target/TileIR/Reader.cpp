//===- Reader.cpp - Decodes CUDA Tile IR bytecode -------------------------===//

#include "Reader.h"

#include "Tables.h"
#include "Verifier.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>

using namespace llvm;
using namespace tilering;
using namespace tilering::tileir;

static constexpr unsigned maxRegionDepth = 64;
static constexpr char paddingByte = '\xCB';

namespace {
enum Section : uint8_t {
  End,
  Strings,
  Functions,
  DebugInfo,
  Constants,
  Types,
  Globals,
  Producer,
  NumSections,
};

/// Reads the body of one function.
class BodyReader {
public:
  BodyReader(Cursor cursor, Program &program, Tables &tables, unsigned version,
             ArrayRef<uint64_t> places)
      : cursor(cursor), program(program), tables(tables), version(version),
        places(places) {}

  void read(Kernel &kernel, const Type &signature);

private:
  const Place *takePlace();
  const Value *define(const Value &value);
  const Value *readValue();
  void readValues(Values &values);
  const Op *readOp(unsigned depth);
  void readField(const Field &field, Op &op, uint64_t &flags, unsigned depth);
  Block readRegion(unsigned depth);

  Cursor cursor;
  Program &program;
  Tables &tables;
  unsigned version;
  ArrayRef<uint64_t> places;
  /// The values that an op may use, by their numbers.
  SmallVector<const Value *> visible;
};
} // namespace

/// Before 13.3 there is no `default`, and a front end files all its hints under
/// the one architecture that it exports for.
static void applyHintsEverywhere(Attribute &hints, unsigned version) {
  if (version >= 3 || hints.items.size() != 1)
    return;
  hints.items.push_back(hints.items.front());
  hints.items.back().name = "default";
}

const Place *BodyReader::takePlace() {
  return places.empty() ? nullptr
                        : tables.getPlace(places.consume_front(), cursor);
}

const Value *BodyReader::define(const Value &value) {
  return &program.values.emplace_back(value);
}

const Value *BodyReader::readValue() {
  size_t number = cursor.readBelow(visible.size(), "value");
  return cursor.hasFailed() ? nullptr : visible[number];
}

void BodyReader::readValues(Values &values) {
  values.resize(cursor.readCount());
  for (const Value *&value : values)
    value = readValue();
}

Block BodyReader::readRegion(unsigned depth) {
  Block block;
  cursor.require(depth <= maxRegionDepth, "regions are nested more than " +
                                              Twine(maxRegionDepth) + " deep");
  uint64_t blocks = cursor.readNumber();
  if (!cursor.require(blocks <= 1, "a region has several blocks") || !blocks)
    return block;
  size_t outside = visible.size();
  for (size_t left = cursor.readCount(); left > 0; --left)
    block.arguments.push_back(define({tables.readType(cursor)}));
  append_range(visible, block.arguments);
  for (size_t left = cursor.readCount(); left > 0 && !cursor.hasFailed();
       --left)
    block.ops.push_back(readOp(depth));
  visible.truncate(outside);
  return block;
}

void BodyReader::readField(const Field &field, Op &op, uint64_t &flags,
                           unsigned depth) {
  switch (field.kind) {
  case Field::Result:
  case Field::Results:
    for (size_t left = field.kind == Field::Result ? 1 : cursor.readCount();
         left > 0; --left)
      op.results.push_back(define({tables.readType(cursor), &op}));
    return;
  case Field::Flags:
    flags = cursor.readNumber();
    return;
  case Field::Flag:
    op.numbers.emplace_back(field.key, 1);
    return;
  case Field::Number:
    op.numbers.emplace_back(
        field.key, field.limit ? cursor.readBelow(field.limit, "enum case")
                               : cursor.readNumber());
    return;
  case Field::Text:
    op.text = tables.readString(cursor);
    return;
  case Field::Data:
    op.text = tables.readConstant(cursor);
    return;
  case Field::Fact:
    op.attribute =
        &program.attributes.emplace_back(tables.readAttribute(cursor));
    return;
  case Field::Hints:
    op.attribute =
        &program.attributes.emplace_back(tables.readDictionary(cursor));
    applyHintsEverywhere(program.attributes.back(), version);
    return;
  case Field::Identities: // No tile is empty, so nothing depends on them.
    for (size_t left = cursor.readCount(); left > 0; --left)
      tables.readAttribute(cursor);
    return;
  case Field::InBounds: // Every access is masked regardless.
    cursor.readList(1);
    return;
  case Field::Permutation:
    op.permutation = cursor.readList(4);
    return;
  case Field::Operand:
    return op.operands.push_back(readValue());
  case Field::Operands:
    return readValues(op.operands);
  case Field::Indices:
    return readValues(op.indices);
  case Field::Strides:
    return readValues(op.strides);
  case Field::Mask:
    op.mask = readValue();
    return;
  case Field::Padding:
    op.padding = readValue();
    return;
  case Field::Token:
    op.token = readValue();
    return;
  case Field::Regions:
    op.regions.resize(cursor.readBelow(3, "op with a count of regions of"));
    for (Block &region : op.regions)
      region = readRegion(depth + 1);
    return;
  }
}

const Op *BodyReader::readOp(unsigned depth) {
  Op &op = program.ops.emplace_back();
  op.offset = cursor.getOffset();
  op.place = takePlace();
  uint64_t opcode = cursor.readNumber();
  op.info = findOp(opcode);
  if (!cursor.require(op.info && op.info->firstVersion <= version,
                      "version " + Twine(majorVersion) + "." + Twine(version) +
                          " has no opcode " + Twine(opcode)))
    return nullptr;

  uint64_t flags = 0, knownFlags = 0;
  for (const Field &field : op.info->fields) {
    uint64_t needed = field.bit ? 1 << *field.bit : 0;
    knownFlags |= needed;
    if (field.firstVersion <= version && (flags & needed) == needed)
      readField(field, op, flags, depth);
  }
  cursor.require(!(flags & ~knownFlags),
                 "'" + op.info->name + "' has an unknown flag");
  append_range(visible, op.results);
  return &op;
}

void BodyReader::read(Kernel &kernel, const Type &signature) {
  kernel.place = takePlace();
  for (auto [position, type] : enumerate(signature.parameters))
    kernel.body.arguments.push_back(define({type, nullptr, position}));
  append_range(visible, kernel.body.arguments);
  while (!cursor.atEnd())
    kernel.body.ops.push_back(readOp(/*depth=*/0));
}

static void readFunctions(Cursor section, Program &program, Tables &tables,
                          unsigned version) {
  constexpr uint64_t isKernel = 2, hasHints = 4;
  // Many kernels may share one signature, and each has values for all of it.
  constexpr size_t maxParameters = 1024, maxKernels = 1024;
  size_t count = section.readCount();
  section.require(count <= maxKernels,
                  "there are more than " + Twine(maxKernels) + " functions");
  for (; count > 0 && !section.hasFailed(); --count) {
    Kernel kernel{.offset = section.getOffset()};
    kernel.name = tables.readString(section);
    const Type &signature = *tables.readType(section);
    section.require(!kernel.name.empty() && signature.kind == Type::Function,
                    "a function needs a name and a signature");
    section.require(signature.parameters.size() <= maxParameters,
                    "a function has more than " + Twine(maxParameters) +
                        " parameters");
    uint64_t flags = section.readBelow(8, "set of flags");
    ArrayRef<uint64_t> places = tables.readPlaceList(section);
    if (flags & hasHints)
      kernel.hints = tables.readAttribute(section);
    applyHintsEverywhere(kernel.hints, version);
    Cursor body = section.readPart(section.readNumber());
    // No op calls the other functions.
    if (!(flags & isKernel) || section.hasFailed())
      continue;
    BodyReader(body, program, tables, version, places).read(kernel, signature);
    program.kernels.push_back(std::move(kernel));
  }
  section.require(section.readRest().ltrim(paddingByte).empty(),
                  "there are more bytes after the functions");
}

static void readSections(Cursor file, Program &program, unsigned version) {
  constexpr uint8_t isAligned = 0x80;
  std::array<std::optional<Cursor>, NumSections> sections;
  while (uint8_t header = file.readFixed(1)) {
    unsigned id = header & ~isAligned;
    if (!file.require(id != End && id < NumSections && !sections[id],
                      "section " + Twine(id) + " is unknown or repeated"))
      return;
    uint64_t length = file.readNumber();
    if (header & isAligned)
      file.align(file.readNumber());
    sections[id] = file.readPart(length);
  }
  file.requireEnd("the last section");

  Tables tables(program, version);
  if (sections[Strings])
    tables.setStrings(*sections[Strings]);
  if (sections[Constants])
    tables.setConstants(*sections[Constants]);
  if (sections[Types])
    tables.setTypes(*sections[Types]);
  if (sections[DebugInfo])
    tables.setDebugInfo(*sections[DebugInfo]);
  if (sections[Functions])
    readFunctions(*sections[Functions], program, tables, version);
}

Error tileir::readProgram(StringRef bytecode, Program &program) {
  std::optional<Fault> fault;
  Cursor file(bytecode, fault);
  file.require(file.readBytes(magic.size()) == magic,
               "its first bytes are wrong");
  uint64_t major = file.readFixed(1), minor = file.readFixed(1);
  file.readFixed(2); // The tag, which changes no encoding.
  if (!fault &&
      (major != majorVersion || minor < oldestVersion || minor > newestVersion))
    return createStringError(formatv(
        "this is CUDA Tile IR bytecode of version {0}.{1}, but TileRing reads "
        "{2}.{3} to {2}.{4}; export the kernel for one of those",
        major, minor, majorVersion, oldestVersion, newestVersion));

  readSections(file, program, minor);
  for (const Kernel &kernel : program.kernels)
    if (!fault)
      fault = verify(kernel);
  if (!fault)
    return Error::success();
  return createStringError(
      formatv("the CUDA Tile IR bytecode is damaged at byte {0}: {1}",
              fault->offset, fault->message));
}
