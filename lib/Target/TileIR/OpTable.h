//===- OpTable.h - The ops of CUDA Tile IR ----------------------*- C++ -*-===//

#ifndef TILERING_LIB_TARGET_TILEIR_OPTABLE_H
#define TILERING_LIB_TARGET_TILEIR_OPTABLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"

#include <optional>
#include <vector>

namespace tilering::tileir {

/// All versions that the reader knows are 13.x, and it names them by x.
inline constexpr unsigned majorVersion = 13;
inline constexpr unsigned oldestVersion = 1, newestVersion = 4;

enum class Opcode : uint8_t {
  AbsF = 0,
  AbsI = 1,
  AddF = 2,
  AddI = 3,
  AndI = 4,
  Assert = 5,
  Assume = 6,
  AtomicCas = 7,
  AtomicRmw = 8,
  Bitcast = 9,
  Break = 10,
  Broadcast = 11,
  Cat = 12,
  Ceil = 13,
  CmpF = 14,
  CmpI = 15,
  Constant = 16,
  Continue = 17,
  Cos = 18,
  Cosh = 19,
  DivF = 20,
  DivI = 21,
  Exp = 23,
  Exp2 = 24,
  ExtI = 37,
  Extract = 38,
  Floor = 39,
  Fma = 40,
  For = 41,
  FToF = 42,
  FToI = 43,
  GetGlobal = 44,
  GetIndexSpaceShape = 45,
  GetNumTileBlocks = 46,
  GetTensorShape = 47,
  GetTileBlockId = 48,
  If = 50,
  IntToPtr = 51,
  Iota = 58,
  IToF = 59,
  JoinTokens = 60,
  LoadPtr = 61,
  LoadView = 62,
  Log = 63,
  Log2 = 64,
  Loop = 65,
  MakePartitionView = 66,
  MakeTensorView = 67,
  MakeToken = 68,
  MaxF = 69,
  MaxI = 70,
  MinF = 71,
  MinI = 72,
  MmaF = 73,
  MmaI = 74,
  MulF = 76,
  MulHiI = 77,
  MulI = 78,
  NegF = 79,
  NegI = 80,
  Offset = 81,
  OrI = 82,
  Permute = 83,
  Pow = 84,
  Print = 85,
  PtrToInt = 86,
  PtrToPtr = 87,
  Reduce = 88,
  RemF = 89,
  RemI = 90,
  Reshape = 91,
  Return = 92,
  Rsqrt = 93,
  Scan = 94,
  Select = 95,
  ShLI = 96,
  ShRI = 97,
  Sin = 98,
  Sinh = 99,
  Sqrt = 100,
  StorePtr = 101,
  StoreView = 102,
  SubF = 103,
  SubI = 104,
  Tan = 105,
  Tanh = 106,
  TruncI = 107,
  XOrI = 108,
  Yield = 109,
  Atan2 = 110,
  Pack = 111,
  Unpack = 112,
  Alloca = 113,
  MmaFScaled = 114,
  MakeGatherScatterView = 115,
  MakeStridedView = 116,
  AtomicRedView = 117,
  Insert = 118,
  GdcLaunchDependents = 119,
  GdcWait = 120,
  FPowI = 121,
  MemoryFenceAlias = 122,
};

/// The attributes of ops that are numbers, enums or flags.
enum class Key : uint8_t {
  Alignment,
  Count,
  Dim,
  FlushToZero,
  IsFast,
  IsGlobal,
  IsOrdered,
  IsReversed,
  IsRhsSigned,
  IsSigned,
  IsUnsigned,
  Mode,
  Order,
  Overflow,
  Predicate,
  PropagatesNan,
  Rounding,
  Saturates,
  Scope,
};

enum class Mode { And, Or, Xor, Add, AddF, Max, Min, UMax, UMin, Exchange };
enum class Order { Weak, Relaxed, Acquire, Release, AcquireRelease };
enum class Predicate {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual
};
enum class Rounding { Nearest, Zero, Down, Up, Approx, Full, Truncate, Away };
enum class Scope { Block, Device, System };

/// One part of an op's encoding.
struct Field {
  enum Kind : uint8_t {
    /// A type, or a count and that many.
    Result,
    Results,
    /// The word that holds each `Flag`, and says which fields are there.
    Flags,
    Flag,
    /// A number below `limit`, if that is not 0.
    Number,
    Text,
    Data,
    Fact,
    Hints,
    Identities,
    InBounds,
    Permutation,
    /// A value, or a count and that many.
    Operand,
    Operands,
    Indices,
    Strides,
    Mask,
    Padding,
    Token,
    Regions,
  };

  Kind kind;
  Key key = {};
  uint8_t limit = 0;
  uint8_t firstVersion = oldestVersion;
  /// The bit of the flags without which the field is absent.
  std::optional<uint8_t> bit = {};

  constexpr Field since(uint8_t version) const {
    return {kind, key, limit, version, bit};
  }
  constexpr Field ifFlag(uint8_t position) const {
    return {kind, key, limit, firstVersion, position};
  }
};

/// `Floats` and `Integers` give the result and all operands one type of tile.
enum class Typing : uint8_t { Floats, Integers, Own };

struct OpInfo {
  Opcode opcode;
  llvm::StringRef name;
  unsigned firstVersion;
  std::vector<Field> fields;
  Typing typing;
  /// What the op becomes, in Markdown. It is empty if we cannot lower the op.
  llvm::StringRef translation;
};

/// Returns the ops that a function may hold, in the order of their opcodes.
llvm::ArrayRef<OpInfo> getOpTable();

/// Returns null for an unknown opcode.
const OpInfo *findOp(uint64_t opcode);

/// Writes the table as a page of the manual.
void printOpCoverage(llvm::raw_ostream &os);

} // namespace tilering::tileir

#endif // TILERING_LIB_TARGET_TILEIR_OPTABLE_H
