//===- Lexer.h - Splits PTX into tokens -------------------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_PTX_LEXER_H
#define TILERING_LIB_SIM_PTX_LEXER_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace tilering::sim {

struct Token {
  enum class Kind : uint8_t {
    End,
    Identifier,
    /// A word that starts with a dot: a directive, a modifier or a type.
    Dotted,
    Number,
    String,
    Punctuation,
    /// A stray byte, or the start of a comment or string that never ends.
    Invalid,
  };

  Kind kind = Kind::End;
  llvm::StringRef text;
  unsigned line = 1;
};

class Lexer {
public:
  explicit Lexer(llvm::StringRef source) : rest(source) {}

  Token lex();

private:
  void skipSpaceAndComments();
  size_t measureWord() const;
  size_t measureNumber() const;
  llvm::StringRef consume(size_t length);
  Token take(Token::Kind kind, size_t length);

  llvm::StringRef rest;
  unsigned line = 1;
};

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_PTX_LEXER_H
