//===- Bundle.h - What the compiler hands to the runtime --------*- C++ -*-===//
//
// A bundle holds compiled code and, for each kernel, a manifest: everything
// that a launch has to compute, check and pass.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_RUNTIME_BUNDLE_H
#define TILERING_RUNTIME_BUNDLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilering {

enum class ElementType {
  I8,
  I16,
  I32,
  I64,
  F8E4M3FN,
  F8E5M2,
  F16,
  BF16,
  F32,
  F64,
};

/// Converts a type to its MLIR spelling, such as "bf16", and back.
llvm::StringRef stringifyElementType(ElementType type);
std::optional<ElementType> symbolizeElementType(llvm::StringRef name);

unsigned getByteWidth(ElementType type);
bool isFloat(ElementType type);

/// An argument of a kernel, as its caller sees it.
struct Argument {
  std::string name;
  ElementType type = ElementType::I32;
  bool isArray = false;
  /// Whether the kernel may write the array.
  bool isWritten = false;
  /// One entry per dimension, outermost first, in elements. A value must match
  /// the caller's; the caller chooses the rest.
  std::vector<std::optional<int64_t>> sizes;
  std::vector<std::optional<int64_t>> strides;
  /// With `isArray`, a raw pointer. The caller passes an array of any type and
  /// rank, packed in row-major order; `type`, `sizes` and `strides` mean
  /// nothing. Only `Pointer` parameters and the `Aligned` and `Disjoint`
  /// assumptions may refer to it.
  bool isOpaque = false;
};

/// One step of the integer program that a launch evaluates. Steps refer to
/// earlier steps by position. Arithmetic is signed and 64 bits wide; overflow
/// and division by zero refuse the launch.
struct Step {
  enum class Kind {
    Constant, ///< `value`.
    Scalar,   ///< The integer argument `argument`, sign-extended.
    Size,     ///< The size of `argument` along `dimension`.
    Stride,   ///< The stride of `argument` along `dimension`.
    SmCount,  ///< The device's number of multiprocessors.
    Grid,     ///< The grid that the caller gives, along `dimension`.
    // The rest combine the steps `lhs` and `rhs`.
    Add,
    Sub,
    Mul,
    Div, ///< Rounds toward zero.
    Rem, ///< Has the sign of `lhs`.
    CeilDiv,
    Min,
    Max,
  };
  Kind kind = Kind::Constant;
  int64_t value = 0;
  unsigned argument = 0;
  unsigned dimension = 0;
  unsigned lhs = 0;
  unsigned rhs = 0;
};

/// A fact that the code of a variant relies on.
struct Assumption {
  enum class Kind {
    /// The address of `argument` is a multiple of `value` bytes.
    Aligned,
    /// The size of `argument` along `dimension` is a multiple of `value`.
    SizeMultiple,
    /// The size of `argument` along `dimension` is at most `value`.
    SizeAtMost,
    /// The stride of `argument` along `dimension` is a multiple of `value`.
    StrideMultiple,
    /// `argument` shares no byte with the argument `other`.
    Disjoint,
    // These compare the steps `lhs` and `rhs`.
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
  };
  Kind kind = Kind::Aligned;
  unsigned argument = 0;
  unsigned dimension = 0;
  unsigned other = 0;
  int64_t value = 0;
  unsigned lhs = 0;
  unsigned rhs = 0;
  /// Who needs it, such as "the TMA load at gemm.mlir:12:7".
  std::string reason;
};

/// How to encode a tiled or im2col tensor map over the whole of an array
/// argument.
struct TensorMapRecipe {
  /// The argument's dimensions, innermost first.
  std::vector<unsigned> order;
  /// The extents of the box in the array, innermost first, so including the
  /// elements that `steps` skip. For an im2col map, the channels per pixel and
  /// the pixels per column.
  std::vector<unsigned> box;
  /// 0, 32, 64 or 128.
  unsigned swizzleBytes = 0;
  /// The distance between the elements that a copy takes, innermost first: the
  /// driver's `elementStrides`. Empty if all are 1.
  std::vector<unsigned> steps;
  /// The offsets of an im2col map's bounding box from the first and from the
  /// last pixel of an image, along W, H and D. Both are empty for a tiled map,
  /// and otherwise have two entries fewer than `order`.
  std::vector<int> lowerCorner;
  std::vector<int> upperCorner;
  /// Whether elements outside the array read as NaN rather than as zero.
  bool padsWithNaN = false;
  /// Whether reducing stores treat i32 and i64 elements as unsigned.
  bool isUnsigned = false;
  /// The granularity at which L2 fetches from memory: 0, 64, 128 or 256.
  unsigned promotionBytes = 128;

  bool isIm2col() const { return !lowerCorner.empty(); }
};

/// A parameter of the PTX entry.
struct Parameter {
  enum class Kind {
    Scalar,    ///< The bits of the scalar `argument`.
    Pointer,   ///< The address of the first element of `argument`.
    Integer,   ///< The value of `step`, in 64 bits.
    TensorMap, ///< `tensorMap` over `argument`, by value.
    Workspace, ///< The address of the workspace.
  };
  Kind kind = Kind::Scalar;
  unsigned argument = 0;
  unsigned step = 0;
  TensorMapRecipe tensorMap;
};

/// One compilation of a kernel, guarded by its assumptions.
struct Variant {
  /// The position of its code in `Bundle::modules`.
  unsigned module = 0;
  std::string symbol;
  std::vector<Step> steps;
  std::vector<Assumption> assumptions;
  std::vector<Parameter> parameters;
  /// The steps that give the grid. Without them it is the caller's.
  std::optional<std::array<unsigned, 3>> grid;
  std::array<unsigned, 3> block = {1, 1, 1};
  std::array<unsigned, 3> cluster = {1, 1, 1};
  /// Dynamic shared memory per block.
  unsigned sharedBytes = 0;
  /// Registers per thread, as ptxas reports them.
  unsigned registers = 0;
  /// The step that gives the size of the workspace, if there is one.
  std::optional<unsigned> workspaceBytes;
  bool zeroWorkspace = false;
  /// The step that gives the bytes which a launch adds to `sharedBytes`, if
  /// there is one.
  std::optional<unsigned> extraSharedBytes;
  /// The step that gives the blocks along x of a cluster, in place of
  /// `cluster`.
  std::optional<unsigned> clusterBlocks;
  /// With `zeroWorkspace`, the bytes at its start that are enough to zero.
  std::optional<unsigned> zeroedBytes;
  /// Whether the kernel may start before the stream's previous one has ended.
  /// It then waits for that itself.
  bool startsEarly = false;

  /// Returns true if the caller must give a grid.
  bool takesGrid() const;
};

struct KernelManifest {
  std::string name;
  std::vector<Argument> arguments;
  /// The first variant that fits the device and the arguments is launched.
  std::vector<Variant> variants;
};

struct CodeModule {
  /// Such as "sm_90a".
  std::string target;
  /// The compute capability that runs it: 10 * major + minor.
  unsigned computeCapability = 0;
  std::string ptx;
  /// Empty if the driver is to compile the PTX.
  std::string cubin;
  /// Such as "13.3.73".
  std::string ptxasVersion;
};

struct Bundle {
  std::vector<CodeModule> modules;
  std::vector<KernelManifest> kernels;
};

/// A host function, as its caller sees it.
struct Signature {
  std::string name;
  std::vector<Argument> arguments;
  /// The positions of the arrays that must be packed in row-major order.
  std::vector<unsigned> packed;
  std::vector<Argument> results;
};

/// The largest bundle file that `parseBundle` reads.
inline constexpr uint64_t maxBundleBytes = uint64_t{1} << 30;
/// The most blocks that a cluster may have.
inline constexpr unsigned maxClusterBlocks = 8;
/// The most dimensions that an array argument may have.
inline constexpr unsigned maxArgumentRank = 16;

/// Names the argument at `position` in a message: "argument 0 ('A')".
std::string describeArgument(llvm::ArrayRef<Argument> arguments,
                             size_t position);

/// Returns the kernel called `name`, or the only kernel if `name` is empty.
llvm::Expected<const KernelManifest &> findKernel(const Bundle &bundle,
                                                  llvm::StringRef name);

/// Checks everything that does not depend on a device or on the arguments of a
/// launch. An error gives the path to the offending field.
llvm::Error verifyManifest(const KernelManifest &manifest);
llvm::Error verifyBundle(const Bundle &bundle);

/// Converts a manifest to JSON text and back.
std::string printManifest(const KernelManifest &manifest);
llvm::Expected<KernelManifest> parseManifest(llvm::StringRef json);

/// Converts a signature to JSON text and back.
std::string printSignature(const Signature &signature);
llvm::Expected<Signature> parseSignature(llvm::StringRef json);

/// Converts a bundle to the contents of its file and back. A parsed bundle is
/// consistent: every position in it is in range.
std::string printBundle(const Bundle &bundle);
llvm::Expected<Bundle> parseBundle(llvm::StringRef contents);

} // namespace tilering

#endif // TILERING_RUNTIME_BUNDLE_H
