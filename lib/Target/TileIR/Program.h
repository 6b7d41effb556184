//===- Program.h - CUDA Tile IR as its bytecode has it ----------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_TILEIR_PROGRAM_H
#define TILERING_LIB_TARGET_TILEIR_PROGRAM_H

#include "OpTable.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>

namespace tilering::tileir {

struct Type {
  /// The values are the tags of the encoding.
  enum Kind : uint8_t {
    I1,
    I8,
    I16,
    I32,
    I64,
    F16,
    BF16,
    F32,
    TF32,
    F64,
    F8E4M3FN,
    F8E5M2,
    Pointer,
    Tile,
    TensorView,
    PartitionView,
    Function,
    Token,
    F8E8M0FNU,
    F4E2M1FN,
    GatherScatterView,
    StridedView,
    I4,
    F8E5M3FNU = 130,
  };
  enum class Padding : uint8_t {
    Zero,
    NegativeZero,
    NaN,
    Infinity,
    NegativeInfinity
  };
  /// A size or a stride of a tensor view that an operand gives.
  static constexpr int64_t dynamic = INT64_MIN;
  static constexpr size_t maxRank = 16;

  Kind kind = Token;
  /// What a pointer points to, a tile or a tensor view holds, or another view
  /// cuts up.
  const Type *element = nullptr;
  /// For a view with tiles, these are the tile's extents and the steps between
  /// tiles, both in the order of the tile's dimensions.
  llvm::SmallVector<int64_t, 4> shape, strides;
  /// For each dimension of a view's tile, the tensor view's that it is.
  llvm::SmallVector<int64_t, 4> dimMap;
  std::optional<Padding> padding;
  /// The dimension of a gather/scatter view whose index lists positions.
  std::optional<size_t> listedDim;
  llvm::SmallVector<const Type *, 0> parameters;

  bool isInteger() const { return kind <= I64 || kind == I4; }
  bool isFloat() const { return getWidth() && !isInteger(); }
  bool hasTiles() const {
    return kind == PartitionView || kind == StridedView ||
           kind == GatherScatterView;
  }
  bool holdsIntegers() const { return kind == Tile && element->isInteger(); }
  bool holdsFloats() const { return kind == Tile && element->isFloat(); }
  bool holdsNumbers() const { return kind == Tile && element->getWidth(); }
  bool holdsPointers() const {
    return kind == Tile && element->kind == Pointer;
  }
  bool isScalar() const { return kind == Tile && shape.empty(); }

  /// Returns the bits that a number takes in memory, or 0 for other types. An
  /// `i1` counts as 1.
  unsigned getWidth() const;
  int64_t getNumElements() const;
  /// Returns the type of number at the bottom of this type, or null.
  const Type *getNumber() const;
  /// Returns the name of a type of number.
  llvm::StringRef getName() const;

  bool operator==(const Type &other) const;
};

struct Attribute {
  /// The values are the tags of the encoding.
  enum Kind : uint8_t {
    Integer = 1,
    Float,
    Bool,
    TypeName,
    String,
    Array,
    Elements,
    DivisibleBy,
    SameElements,
    Dictionary,
    Hints,
    Bounded,
  };

  Kind kind = Dictionary;
  /// The key, for an entry of a dictionary.
  llvm::StringRef name;
  llvm::StringRef text;
  /// The value of an integer or a Boolean, or the divisor.
  uint64_t number = 0;
  /// The bounds; or for `DivisibleBy`, the size and dimension of its groups.
  std::optional<int64_t> first, second;
  std::vector<Attribute> items;
};

/// A place in the front end's source, or a call at one of another.
struct Place {
  llvm::StringRef file;
  unsigned line = 0, column = 0;
  const Place *callee = nullptr, *caller = nullptr;
  unsigned frames = 1;
};

struct Op;

struct Value {
  const Type *type;
  /// Null for an argument of a block.
  const Op *definition = nullptr;
  /// The position, for a parameter of the function.
  std::optional<unsigned> parameter = {};
};

using Values = llvm::SmallVector<const Value *, 2>;

struct Block {
  Values arguments;
  std::vector<const Op *> ops;
};

struct Op {
  const OpInfo *info = nullptr;
  /// Where the op starts in the file.
  size_t offset = 0;
  const Place *place = nullptr;

  Values results, operands, indices, strides;
  const Value *mask = nullptr, *padding = nullptr, *token = nullptr;
  llvm::SmallVector<std::pair<Key, uint64_t>, 2> numbers;
  /// A message, a format, or the bytes of a constant.
  llvm::StringRef text;
  /// A fact, or hints.
  const Attribute *attribute = nullptr;
  llvm::SmallVector<int64_t, 0> permutation;
  std::vector<Block> regions;

  bool is(Opcode opcode) const { return info->opcode == opcode; }
  /// Returns the type of the first result.
  const Type &getType() const { return *results.front()->type; }

  /// Returns an attribute, or `absent` if the op lacks it.
  template <typename T = bool>
  T get(Key key, T absent = {}) const {
    for (auto [each, number] : numbers)
      if (each == key)
        return static_cast<T>(number);
    return absent;
  }
};

struct Kernel {
  llvm::StringRef name;
  size_t offset = 0;
  const Place *place = nullptr;
  Attribute hints;
  Block body;
};

/// Its strings point into the bytecode.
struct Program {
  std::vector<Kernel> kernels;

  std::deque<Attribute> attributes;
  std::deque<Op> ops;
  std::deque<Place> places;
  std::deque<Type> types;
  std::deque<Value> values;
};

/// Returns the bits of element `index` of a verified constant of 8 to 64 bits,
/// or of `i1`. Those of a tf32 are those of the same f32.
uint64_t getConstantBits(const Op &constant, int64_t index);

/// Returns true if the bytes of a constant stand for all its elements at once.
bool isSplat(const Op &constant);

/// Returns true if a constant has the bytes of one element or of all.
bool hasFittingData(const Op &constant);

} // namespace tilering::tileir

#endif // TILERING_LIB_TARGET_TILEIR_PROGRAM_H
