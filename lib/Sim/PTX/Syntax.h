//===- Syntax.h - A PTX module as it was written ----------------*- C++ -*-===//
//
// Names are not resolved yet, and instructions have no meaning yet. Every
// `StringRef` points into the source text.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_SIM_PTX_SYNTAX_H
#define TILERING_LIB_SIM_PTX_SYNTAX_H

#include "PTX/Type.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tilering::sim {

/// The x, y and z of a grid, of a block, or of a position in either.
using Dim3 = std::array<uint32_t, 3>;

namespace ptx {

struct Operand {
  enum class Kind : uint8_t {
    /// `name`, `name.component`, `!name` or `name+value`.
    Name,
    Integer,
    /// `value` holds the bits of a `float` or a `double`.
    Single,
    Double,
    /// `{elements...}`
    Vector,
    /// `(elements...)`
    List,
    /// `element|element`
    Pair,
    /// `[element]`, or `[element, vector]` for a place in a tensor.
    Address,
  };

  Kind kind = Kind::Integer;
  bool isNegated = false;
  llvm::StringRef name;
  llvm::StringRef component;
  uint64_t value = 0;
  std::vector<Operand> elements;

  bool isLiteral() const {
    return kind == Kind::Integer || kind == Kind::Single ||
           kind == Kind::Double;
  }

  /// Returns a literal's bits as a value of `type`, if it can be one.
  std::optional<uint64_t> getBitsAs(Type type) const;
};

/// A place in the program that the PTX was compiled from.
struct SourcePosition {
  uint32_t file = 0;
  /// 0 if the place is not known.
  uint32_t line = 0;
  uint32_t column = 0;
};

/// What a `.loc` says.
struct Origin {
  SourcePosition position;
  SourcePosition inlinedAt;
};

struct Statement {
  /// The whole dotted name, such as `ld.global.b32`.
  std::string opcode;
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  unsigned scope = 0;
  unsigned line = 0;
  Origin origin;
};

/// Bytes of an initializer that hold the address of a variable, or part of it.
struct Relocation {
  llvm::StringRef variable;
  uint64_t addend = 0;
  /// The bits to drop from the low end of the address.
  unsigned shift = 0;
  uint64_t offset = 0;
  unsigned size = 0;
  unsigned line = 0;
};

/// The initial bytes that a variable's text spells out. The zeros that end a
/// short row are not stored, since a few characters can imply a gibibyte.
class Initializer {
public:
  /// Adds the low `size` bytes of `bits`, at or after the end.
  void append(uint64_t offset, uint64_t bits, unsigned size);
  uint64_t getEnd() const;

  /// Writes the bytes to a variable that holds `zeros`.
  friend void copy(const Initializer &initializer, uint8_t *zeros);

private:
  struct Run {
    uint64_t offset;
    std::vector<uint8_t> bytes;
  };
  std::vector<Run> runs;
};

struct Variable {
  Space space = Space::Global;
  uint64_t size = 0;
  uint64_t alignment = 1;
  /// An array without a size, which the launch gives.
  bool isDynamic = false;
  Initializer initializer;
  std::vector<Relocation> relocations;
};

/// Declares `name`, or `name0` to `name<count - 1>` if it has a count.
struct RegisterDeclaration {
  Type type = Type::B32;
  uint64_t count = 0;
};

/// The names that one pair of braces declares.
struct Scope {
  std::optional<unsigned> parent;
  llvm::StringMap<RegisterDeclaration> registers;
  llvm::StringMap<RegisterDeclaration> registerRanges;
  llvm::StringMap<Variable> variables;
  /// The index of the statement that follows each label.
  llvm::StringMap<unsigned> labels;
  llvm::StringMap<llvm::SmallVector<llvm::StringRef>> branchTargets;
};

/// A kernel's performance-tuning directives.
struct LaunchBounds {
  std::optional<Dim3> requiredThreads;
  std::optional<Dim3> maxThreads;
  std::optional<Dim3> requiredCluster;
  std::optional<uint32_t> maxBlocksPerCluster;
  bool needsExplicitCluster = false;
  std::optional<uint32_t> maxRegisters;
  uint32_t minBlocksPerSM = 1;
};

/// A variable or a register of a function's first scope.
struct Formal {
  llvm::StringRef name;
  uint64_t size = 0;
};

/// A kernel or a device function.
struct Function {
  bool hasBody() const { return scopes.size() > 1; }

  llvm::StringRef name;
  unsigned line = 0;
  std::vector<Formal> parameters;
  std::vector<Formal> results;
  LaunchBounds bounds;
  std::vector<Scope> scopes;
  std::vector<Statement> statements;
};

struct Target {
  unsigned computeCapability = 0;
  /// `a` for one chip, `f` for a family, or empty.
  llvm::StringRef suffix;
};

using FileNames = std::map<uint32_t, std::string>;

struct Module {
  /// 10 * major + minor.
  unsigned version = 0;
  Target target;
  llvm::StringMap<Variable> variables;
  std::vector<Function> entries;
  llvm::StringMap<Function> functions;
  FileNames files;
};

} // namespace ptx
} // namespace tilering::sim

#endif // TILERING_LIB_SIM_PTX_SYNTAX_H
