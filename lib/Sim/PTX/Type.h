//===- Type.h - PTX's types and state spaces --------------------*- C++ -*-===//

#ifndef TILERING_LIB_SIM_PTX_TYPE_H
#define TILERING_LIB_SIM_PTX_TYPE_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace tilering::sim {

// clang-format off
enum class Type : uint8_t {
  Pred,
  B8, B16, B32, B64,
  U4, U8, U16, U32, U64,
  S4, S8, S16, S32, S64,
  E4M3, E5M2, F16, BF16, TF32, F32, F64,
  U16x2, S16x2, E4M3x2, E5M2x2, F16x2, BF16x2, F32x2,
};
// clang-format on

/// Returns the type that `name` spells, without its leading dot.
std::optional<Type> parseType(llvm::StringRef name);
llvm::StringRef getName(Type type);
unsigned getBitWidth(Type type);
inline unsigned getByteWidth(Type type) { return getBitWidth(type) / 8; }

/// Returns the type of one half of a packed type, and any other type itself.
Type getElementType(Type type);
inline bool isPacked(Type type) { return getElementType(type) != type; }

/// These two look through packed types.
bool isSigned(Type type);
bool isFloat(Type type);

/// Sign- or zero-extends the value of `type` in the low bits of `bits`.
uint64_t extend(uint64_t bits, Type type);

enum class Space : uint8_t {
  Generic,
  Global,
  Const,
  Param,
  Local,
  /// `.shared::cta`, the shared memory of the executing block.
  Shared,
  /// `.shared::cluster`, which has the same addresses and reaches every block.
  ClusterShared,
};

inline bool isShared(Space space) {
  return space == Space::Shared || space == Space::ClusterShared;
}

llvm::StringRef getName(Space space);

} // namespace tilering::sim

#endif // TILERING_LIB_SIM_PTX_TYPE_H
