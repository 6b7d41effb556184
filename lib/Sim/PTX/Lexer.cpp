//===- Lexer.cpp - Splits PTX into tokens ---------------------------------===//

#include "PTX/Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilering::sim {

static bool isWordCharacter(char c) {
  return isAlnum(c) || c == '_' || c == '$';
}

StringRef Lexer::consume(size_t length) {
  StringRef text = rest.take_front(length);
  rest = rest.drop_front(text.size());
  line += text.count('\n');
  return text;
}

Token Lexer::take(Token::Kind kind, size_t length) {
  unsigned firstLine = line;
  return {kind, consume(length), firstLine};
}

void Lexer::skipSpaceAndComments() {
  while (true) {
    consume(rest.find_if_not(isSpace));
    if (rest.starts_with("//")) {
      consume(rest.find('\n'));
      continue;
    }
    size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : StringRef::npos;
    if (end == StringRef::npos)
      return;
    consume(end + 2);
  }
}

size_t Lexer::measureWord() const {
  size_t end = rest.find_if_not(isWordCharacter, 1);
  while (rest.front() == '.' && rest.substr(end).starts_with("::"))
    end = rest.find_if_not(isWordCharacter, end + 2);
  return end;
}

size_t Lexer::measureNumber() const {
  auto isPart = [](char c) { return isAlnum(c) || c == '.'; };
  size_t end = rest.find_if_not(isPart);
  StringRef text = rest.take_front(end);
  bool isDecimal = text.find_first_of("xXfFdD") == StringRef::npos;
  bool hasSign = end < rest.size() && (rest[end] == '+' || rest[end] == '-');
  if (isDecimal && hasSign && text.ends_with_insensitive("e"))
    return rest.find_if_not(isPart, end + 1);
  return end;
}

Token Lexer::lex() {
  using enum Token::Kind;
  skipSpaceAndComments();
  if (rest.empty())
    return take(End, 0);
  char first = rest.front();
  if (isDigit(first))
    return take(Number, measureNumber());
  if (first == '.')
    return take(Dotted, measureWord());
  if (first == '%' || isWordCharacter(first))
    return take(Identifier, measureWord());
  if (first == '"') {
    size_t end = rest.find_first_of("\"\n", 1);
    bool isClosed = end != StringRef::npos && rest[end] == '"';
    return isClosed ? take(String, end + 1) : take(Invalid, 1);
  }
  if (StringRef("{}[]()<>,;:@!|+-=").contains(first))
    return take(Punctuation, 1);
  return take(Invalid, rest.starts_with("/*") ? 2 : 1);
}

} // namespace tilering::sim
