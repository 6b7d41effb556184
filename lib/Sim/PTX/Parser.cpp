//===- Parser.cpp - Reads PTX text ----------------------------------------===//

#include "PTX/Parser.h"

#include "DriverError.h"
#include "PTX/Lexer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <charconv>

using namespace llvm;

namespace tilering::sim::ptx {

std::optional<uint64_t> Operand::getBitsAs(Type type) const {
  if (kind == Kind::Integer) {
    if (isFloat(type) && value != 0)
      return std::nullopt;
    return type == Type::Pred ? value != 0 : value;
  }
  if (kind == Kind::Single && type == Type::F64)
    return bit_cast<uint64_t, double>(bit_cast<float, uint32_t>(value));
  if (kind == Kind::Double && type == Type::F32)
    return bit_cast<uint32_t>(static_cast<float>(bit_cast<double>(value)));
  if (getBitWidth(type) == (kind == Kind::Single ? 32 : 64))
    return value;
  return std::nullopt;
}

void Initializer::append(uint64_t offset, uint64_t bits, unsigned size) {
  if (runs.empty() || offset != getEnd())
    runs.push_back({offset});
  for (unsigned byte = 0; byte < size; ++byte)
    runs.back().bytes.push_back(bits >> (8 * byte));
}

uint64_t Initializer::getEnd() const {
  return runs.empty() ? 0 : runs.back().offset + runs.back().bytes.size();
}

void copy(const Initializer &initializer, uint8_t *zeros) {
  for (const auto &[offset, bytes] : initializer.runs)
    llvm::copy(bytes, zeros + offset);
}

namespace {

constexpr size_t maxSourceBytes = size_t{16} << 20;
constexpr unsigned maxScopeDepth = 256;
constexpr size_t maxVariableRank = 16;
constexpr uint64_t maxVariableBytes = uint64_t{1} << 30;

/// A recursive-descent parser. It keeps the first error and sees only the end
/// of the input after that, so no rule has to test for failure.
class Parser {
public:
  explicit Parser(StringRef source) : lexer(source) { advance(); }

  Expected<Module> parse();

private:
  using enum Token::Kind;

  /// These blame the last token that was consumed, and the next one.
  void fail(const Twine &message);
  void failAhead(const Twine &message);
  void failExpecting(const Twine &what);
  StringRef advance();
  bool accept(StringRef text);
  void expect(StringRef text);
  StringRef expect(Token::Kind kind, StringRef what);
  /// Consumes `closer` if it is next. Also true at the end, which is an error.
  bool acceptCloser(StringRef closer);
  void skipBraces();
  SourcePosition parseSourcePosition();
  void parseOrigin();
  void parseFileName();
  bool acceptAnnotation();

  template <typename T>
  void declare(StringMap<T> &names, StringRef name, T value) {
    if (!names.try_emplace(name, std::move(value)).second)
      fail("'" + name + "' is declared twice");
  }

  uint32_t parseCount();
  Dim3 parseDim3();
  Type parseTypeName();
  Operand parseLiteral();
  Operand parseScalar();
  Operand parseVector();
  Operand parseList();
  Operand parseOperand();

  void parseHeader();
  void parseTopLevel();
  std::optional<Space> acceptSpace();
  void parseInitialAddress(Variable &variable, Relocation relocation);
  void parseInitialValue(Variable &variable, Type type, uint64_t offset);
  void parseInitializer(Variable &variable, Type type, uint64_t offset,
                        ArrayRef<uint64_t> extents);
  StringRef parseVariable(Space space, StringMap<Variable> &variables);
  void parseRegisters(Scope &scope);
  void parseLaunchBounds(LaunchBounds &bounds);
  std::vector<Formal> parseFormals(Scope &signature, bool allowsRegisters);
  void parseEntry();
  void parseDeviceFunction();
  void parseScope(Function &function, unsigned parent, unsigned depth);
  void parseLabel(Function &function, unsigned scope, StringRef name);
  void parseStatement(Function &function, unsigned scope);

  Lexer lexer;
  Token token;
  unsigned lastLine = 1;
  std::optional<std::string> failure;
  Origin origin;
  uint64_t initializedBytes = 0;
  Module module;
};

} // namespace

//===----------------------------------------------------------------------===//
// Tokens
//===----------------------------------------------------------------------===//

void Parser::fail(const Twine &message) {
  if (!failure)
    failure = formatv("PTX line {0}: {1}", lastLine, message.str());
  token = {End, "", token.line};
}

void Parser::failAhead(const Twine &message) {
  lastLine = token.line;
  fail(message);
}

void Parser::failExpecting(const Twine &what) {
  if (token.kind == End)
    failAhead("expected " + what + ", but the text ends");
  else
    failAhead("expected " + what + ", but found '" + token.text.take_front(64) +
              "'");
}

StringRef Parser::advance() {
  StringRef text = token.text;
  lastLine = token.line;
  if (!failure)
    token = lexer.lex();
  if (token.kind != Invalid)
    return text;
  if (token.text == "/*" || token.text == "\"")
    failAhead("'" + token.text + "' is never closed");
  else if (isPrint(token.text.front()))
    failAhead("unexpected character '" + token.text + "'");
  else
    failAhead("unexpected byte 0x" + toHex(token.text) + "; PTX is ASCII");
  return text;
}

bool Parser::accept(StringRef text) {
  if (token.text != text)
    return false;
  advance();
  return true;
}

void Parser::expect(StringRef text) {
  if (!accept(text))
    failExpecting("'" + text + "'");
}

StringRef Parser::expect(Token::Kind kind, StringRef what) {
  if (token.kind != kind)
    failExpecting(what);
  return advance();
}

bool Parser::acceptCloser(StringRef closer) {
  if (token.kind != End && token.text != closer)
    return false;
  expect(closer);
  return true;
}

/// Skips to the end of the braces that have just been opened.
void Parser::skipBraces() {
  for (unsigned depth = 1; depth > 0;) {
    if (acceptCloser("}"))
      --depth;
    else if (advance() == "{")
      ++depth;
  }
}

//===----------------------------------------------------------------------===//
// Annotations
//===----------------------------------------------------------------------===//

SourcePosition Parser::parseSourcePosition() {
  return {parseCount(), parseCount(), parseCount()};
}

void Parser::parseOrigin() {
  origin = {parseSourcePosition()};
  if (!accept(","))
    return;
  expect("function_name");
  if (!accept(".debug_str"))
    expect(Identifier, "a label");
  if (accept("+"))
    parseCount();
  expect(",");
  expect("inlined_at");
  origin.inlinedAt = parseSourcePosition();
}

/// Undoes the escapes that compilers write: octal bytes and backslashes.
static std::string unescape(StringRef text) {
  std::string result;
  while (!text.empty()) {
    uint8_t byte = 0;
    if (text.consume_front("\\") && text.size() >= 3 &&
        !text.take_front(3).getAsInteger(8, byte)) {
      result += static_cast<char>(byte);
      text = text.drop_front(3);
    } else {
      result += text.take_front();
      text = text.substr(1);
    }
  }
  return result;
}

void Parser::parseFileName() {
  uint32_t index = parseCount();
  module.files[index] = unescape(expect(String, "a file name").trim('"'));
  // The file's time and size.
  while (accept(","))
    expect(Number, "a number");
}

/// Reads a directive that only speaks to the optimizer or to a debugger.
bool Parser::acceptAnnotation() {
  if (accept(".loc")) {
    parseOrigin();
    return true;
  }
  if (accept(".file")) {
    parseFileName();
    return true;
  }
  if (accept(".pragma")) {
    do
      expect(String, "a string");
    while (accept(","));
    expect(";");
    return true;
  }
  if (accept(".section")) {
    expect(Dotted, "a section name");
    expect("{");
    skipBraces();
    return true;
  }
  return false;
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

uint32_t Parser::parseCount() {
  uint32_t count = 0;
  if (token.text.getAsInteger(0, count))
    failExpecting("an integer below 2^32");
  advance();
  return count;
}

Dim3 Parser::parseDim3() {
  Dim3 extents = {parseCount(), 1, 1};
  for (unsigned axis = 1; axis < extents.size() && accept(","); ++axis)
    extents[axis] = parseCount();
  return extents;
}

Type Parser::parseTypeName() {
  std::optional<Type> type =
      token.kind == Dotted ? parseType(token.text.drop_front()) : std::nullopt;
  if (!type)
    failExpecting("a scalar type of up to 64 bits");
  advance();
  return type.value_or(Type::B32);
}

Operand Parser::parseLiteral() {
  bool isNegative = accept("-");
  StringRef text = token.text;
  Operand literal;
  bool isMalformed = token.kind != Number;
  if (text.consume_front_insensitive("0f")) {
    literal.kind = Operand::Kind::Single;
    isMalformed |= text.size() != 8 || text.getAsInteger(16, literal.value);
  } else if (text.consume_front_insensitive("0d")) {
    literal.kind = Operand::Kind::Double;
    isMalformed |= text.size() != 16 || text.getAsInteger(16, literal.value);
  } else if (!text.starts_with_insensitive("0x") &&
             text.find_first_of(".eE") != StringRef::npos) {
    // APFloat overruns its stack on some thousands of digits.
    double value = 0;
    auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    isMalformed |= error != std::errc() || end != text.end();
    literal.kind = Operand::Kind::Double;
    literal.value = bit_cast<uint64_t>(value);
  } else {
    text.consume_back("U");
    isMalformed |= text.getAsInteger(0, literal.value);
  }
  if (isMalformed)
    failExpecting("a number of up to 64 bits");
  advance();

  if (isNegative && literal.kind == Operand::Kind::Integer)
    literal.value = -literal.value;
  else if (isNegative)
    literal.value ^= 1ULL << (literal.kind == Operand::Kind::Single ? 31 : 63);
  return literal;
}

Operand Parser::parseScalar() {
  if (token.kind == Number || token.text == "-")
    return parseLiteral();
  Operand operand{.kind = Operand::Kind::Name, .isNegated = accept("!")};
  operand.name = expect(Identifier, "an operand");
  if (token.kind == Dotted)
    operand.component = advance();
  if (accept("+") || token.text == "-") {
    Operand offset = parseLiteral();
    if (offset.kind != Operand::Kind::Integer)
      fail("an offset must be an integer");
    operand.value = offset.value;
  }
  return operand;
}

Operand Parser::parseVector() {
  Operand vector{.kind = Operand::Kind::Vector};
  expect("{");
  do
    vector.elements.push_back(parseScalar());
  while (accept(","));
  expect("}");
  return vector;
}

Operand Parser::parseList() {
  Operand list{.kind = Operand::Kind::List};
  expect("(");
  if (accept(")"))
    return list;
  do
    list.elements.push_back(parseScalar());
  while (accept(","));
  expect(")");
  return list;
}

Operand Parser::parseOperand() {
  if (token.text == "(")
    return parseList();
  if (token.text == "{")
    return parseVector();
  if (accept("[")) {
    Operand address{.kind = Operand::Kind::Address,
                    .elements = {parseScalar()}};
    if (accept(","))
      address.elements.push_back(parseVector());
    expect("]");
    return address;
  }
  Operand first = parseScalar();
  if (!accept("|"))
    return first;
  return {.kind = Operand::Kind::Pair, .elements = {first, parseScalar()}};
}

//===----------------------------------------------------------------------===//
// Declarations
//===----------------------------------------------------------------------===//

std::optional<Space> Parser::acceptSpace() {
  for (Space space : {Space::Global, Space::Const, Space::Param, Space::Shared,
                      Space::Local}) {
    if (token.kind == Dotted && token.text.drop_front() == getName(space)) {
      advance();
      return space;
    }
  }
  return std::nullopt;
}

/// Reads `name+offset` or `generic(name)+offset`, which are the same address.
void Parser::parseInitialAddress(Variable &variable, Relocation relocation) {
  relocation.line = token.line;
  relocation.variable = expect(Identifier, "the name of a variable");
  if (relocation.variable == "generic" && accept("(")) {
    relocation.variable = expect(Identifier, "the name of a variable");
    expect(")");
  }
  if (accept("+") || token.text == "-")
    relocation.addend = parseLiteral().value;
  variable.initializer.append(relocation.offset, 0, relocation.size);
  variable.relocations.push_back(relocation);
}

void Parser::parseInitialValue(Variable &variable, Type type, uint64_t offset) {
  unsigned size = getByteWidth(type);
  if (token.kind == Identifier) {
    if (size != 8 || isFloat(type))
      return failAhead("an address is not of type ." + getName(type));
    return parseInitialAddress(variable, {.offset = offset, .size = size});
  }
  Operand literal = parseLiteral();
  // A mask picks one byte of an address.
  if (accept("(")) {
    unsigned shift = alignDown(countr_zero(literal.value), 8) % 64;
    if (size != 1 || literal.value != uint64_t{0xFF} << shift)
      return fail("a mask must select one byte, for a type of 8 bits");
    parseInitialAddress(variable,
                        {.shift = shift, .offset = offset, .size = size});
    return expect(")");
  }
  std::optional<uint64_t> bits = literal.getBitsAs(type);
  if (!bits)
    return fail("the initializer is not of type ." + getName(type));
  variable.initializer.append(offset, *bits, size);
}

/// An extent of 0 is that of an array without a size.
void Parser::parseInitializer(Variable &variable, Type type, uint64_t offset,
                              ArrayRef<uint64_t> extents) {
  if (extents.empty())
    return parseInitialValue(variable, type, offset);
  uint64_t stride =
      product_of(extents.drop_front(), uint64_t{getByteWidth(type)});
  uint64_t count = 0;
  expect("{");
  do {
    if (extents.front() != 0 && count == extents.front())
      return fail("the initializer is longer than its variable");
    if (initializedBytes + offset + ((count + 1) * stride) > maxVariableBytes)
      return fail("the initializers are larger than the limit of 1 GiB");
    // A short row ends with zeros.
    parseInitializer(variable, type, offset + (count++ * stride),
                     extents.drop_front());
  } while (accept(","));
  expect("}");
  if (extents.front() == 0)
    variable.size = count * stride;
}

StringRef Parser::parseVariable(Space space, StringMap<Variable> &variables) {
  uint64_t alignment = accept(".align") ? parseCount() : 1;
  if (!isPowerOf2_64(alignment))
    fail("an alignment must be a power of two, but is " + Twine(alignment));
  Type type = parseTypeName();
  if (getByteWidth(type) == 0)
    fail("a variable cannot have type ." + getName(type));
  // This describes what the parameter points to, not the parameter.
  if (accept(".ptr")) {
    acceptSpace();
    if (accept(".align"))
      parseCount();
  }
  StringRef name = expect(Identifier, "a name");

  Variable variable{.space = space, .size = getByteWidth(type)};
  variable.alignment = std::max(alignment, variable.size);
  SmallVector<uint64_t> extents;
  while (accept("[")) {
    bool isOpen = extents.empty() && token.text == "]";
    variable.isDynamic |= isOpen;
    extents.push_back(isOpen ? 0 : parseCount());
    variable.size *= isOpen ? 1 : extents.back();
    if (variable.size > maxVariableBytes)
      fail("'" + name + "' is larger than the limit of 1 GiB");
    if (extents.size() > maxVariableRank)
      fail("'" + name + "' has more than " + Twine(maxVariableRank) +
           " dimensions");
    expect("]");
  }
  if ((space == Space::Global || space == Space::Const) && accept("=")) {
    if (variable.size == 0)
      fail("the initializer is longer than its variable");
    variable.isDynamic = false;
    parseInitializer(variable, type, /*offset=*/0, extents);
    initializedBytes += variable.initializer.getEnd();
  }
  if (variable.isDynamic && space != Space::Shared)
    fail("'" + name + "' needs a size");
  declare(variables, name, std::move(variable));
  return name;
}

void Parser::parseRegisters(Scope &scope) {
  Type type = parseTypeName();
  do {
    StringRef name = expect(Identifier, "a register name");
    if (accept("<")) {
      declare(scope.registerRanges, name, {type, parseCount()});
      expect(">");
    } else {
      declare(scope.registers, name, {type});
    }
  } while (accept(","));
  expect(";");
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

void Parser::parseLabel(Function &function, unsigned scope, StringRef name) {
  if (accept(".callprototype") || accept(".calltargets"))
    return fail("the simulator does not model indirect calls");
  if (!accept(".branchtargets"))
    return declare<unsigned>(function.scopes[scope].labels, name,
                             function.statements.size());
  SmallVector<StringRef> targets;
  do
    targets.push_back(expect(Identifier, "a label"));
  while (accept(","));
  declare(function.scopes[scope].branchTargets, name, std::move(targets));
  expect(";");
}

void Parser::parseStatement(Function &function, unsigned scope) {
  Statement statement{.scope = scope, .line = token.line, .origin = origin};
  if (accept("@"))
    statement.guard = parseScalar();
  StringRef name = expect(Identifier, "an instruction");
  if (!statement.guard && accept(":"))
    return parseLabel(function, scope, name);

  statement.opcode = name;
  while (token.kind == Dotted)
    statement.opcode += advance();
  if (token.text != ";") {
    do
      statement.operands.push_back(parseOperand());
    while (accept(","));
  }
  expect(";");
  function.statements.push_back(std::move(statement));
}

void Parser::parseScope(Function &function, unsigned parent, unsigned depth) {
  if (depth > maxScopeDepth)
    return fail("braces nest deeper than the limit of " + Twine(maxScopeDepth));
  expect("{");
  unsigned scope = function.scopes.size();
  function.scopes.push_back({.parent = parent});
  while (!acceptCloser("}")) {
    if (token.text == "{") {
      parseScope(function, scope, depth + 1);
    } else if (accept(".reg")) {
      parseRegisters(function.scopes[scope]);
    } else if (std::optional<Space> space = acceptSpace()) {
      parseVariable(*space, function.scopes[scope].variables);
      expect(";");
    } else if (!accept(";") && !acceptAnnotation()) {
      parseStatement(function, scope);
    }
  }
}

void Parser::parseLaunchBounds(LaunchBounds &bounds) {
  while (token.kind == Dotted) {
    if (accept(".reqntid"))
      bounds.requiredThreads = parseDim3();
    else if (accept(".maxntid"))
      bounds.maxThreads = parseDim3();
    else if (accept(".reqnctapercluster"))
      bounds.requiredCluster = parseDim3();
    else if (accept(".maxnreg"))
      bounds.maxRegisters = parseCount();
    else if (accept(".minnctapersm"))
      bounds.minBlocksPerSM = std::max(parseCount(), 1U);
    else if (accept(".maxclusterrank"))
      bounds.maxBlocksPerCluster = parseCount();
    else if (accept(".explicitcluster"))
      bounds.needsExplicitCluster = true;
    else if (!acceptAnnotation())
      failAhead("unknown directive '" + token.text + "'");
  }
}

std::vector<Formal> Parser::parseFormals(Scope &signature,
                                         bool allowsRegisters) {
  std::vector<Formal> formals;
  if (!accept("(") || accept(")"))
    return formals;
  do {
    if (allowsRegisters && accept(".reg")) {
      Type type = parseTypeName();
      StringRef name = expect(Identifier, "a register name");
      declare(signature.registers, name, {type});
      formals.push_back({name, divideCeil(getBitWidth(type), 8)});
    } else {
      expect(".param");
      StringRef name = parseVariable(Space::Param, signature.variables);
      formals.push_back({name, signature.variables.at(name).size});
    }
  } while (accept(","));
  expect(")");
  return formals;
}

void Parser::parseEntry() {
  Function &entry = module.entries.emplace_back();
  entry.line = token.line;
  entry.name = expect(Identifier, "a kernel name");
  entry.parameters =
      parseFormals(entry.scopes.emplace_back(), /*allowsRegisters=*/false);
  parseLaunchBounds(entry.bounds);
  parseScope(entry, /*parent=*/0, /*depth=*/1);
}

void Parser::parseDeviceFunction() {
  Function function{.line = token.line};
  Scope &signature = function.scopes.emplace_back();
  function.results = parseFormals(signature, /*allowsRegisters=*/true);
  function.name = expect(Identifier, "a function name");
  function.parameters = parseFormals(signature, /*allowsRegisters=*/true);
  accept(".noreturn");
  if (!accept(";"))
    parseScope(function, /*parent=*/0, /*depth=*/1);

  Function &known = module.functions[function.name];
  if (!known.hasBody())
    known = std::move(function);
  else if (function.hasBody())
    fail("'" + function.name + "' is defined twice");
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

void Parser::parseHeader() {
  expect(".version");
  auto [majorText, minorText] = token.text.split('.');
  uint8_t major = 0;
  uint8_t minor = 0;
  if (majorText.getAsInteger(10, major) || minorText.getAsInteger(10, minor))
    failExpecting("a version such as 8.7");
  advance();
  module.version = (10 * major) + minor;

  expect(".target");
  StringRef chip = token.text;
  if (!chip.consume_front("sm_") ||
      chip.consumeInteger(10, module.target.computeCapability) ||
      !is_contained({"", "a", "f"}, chip))
    failExpecting("a target such as sm_90a");
  module.target.suffix = chip;
  advance();
  if (accept(","))
    expect("debug");

  expect(".address_size");
  expect("64");
}

void Parser::parseTopLevel() {
  if (acceptAnnotation())
    return;
  if (is_contained({".visible", ".extern", ".weak", ".common"}, token.text))
    advance();
  origin = {};
  if (accept(".entry"))
    return parseEntry();
  if (accept(".func"))
    return parseDeviceFunction();
  std::optional<Space> space = acceptSpace();
  if (!space || space == Space::Param || space == Space::Local)
    return failExpecting("a kernel or a variable");
  parseVariable(*space, module.variables);
  expect(";");
}

Expected<Module> Parser::parse() {
  parseHeader();
  while (token.kind != End)
    parseTopLevel();
  if (failure)
    return makeError(CUDA_ERROR_INVALID_PTX, "{0}", *failure);
  return std::move(module);
}

Expected<Module> parseModule(StringRef source) {
  if (source.size() > maxSourceBytes)
    return makeError(CUDA_ERROR_INVALID_PTX,
                     "the PTX has {0} bytes, but the limit is {1}",
                     source.size(), maxSourceBytes);
  source.consume_front("\xEF\xBB\xBF");
  return Parser(source).parse();
}

} // namespace tilering::sim::ptx
