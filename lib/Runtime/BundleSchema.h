//===- BundleSchema.h - The names and fields of a bundle file ---*- C++ -*-===//
//
// One description of the format drives both the printer and the parser. Files
// of every released version stay readable, so no spelling here may change, and
// the default of a field that came later must mean what older files meant.
//
//===----------------------------------------------------------------------===//

#ifndef TILERING_LIB_RUNTIME_BUNDLESCHEMA_H
#define TILERING_LIB_RUNTIME_BUNDLESCHEMA_H

#include "tilering/Runtime/Bundle.h"

#include <concepts>
#include <type_traits>
#include <utility>

namespace tilering::schema {

inline constexpr llvm::StringLiteral formatName = "tilering-bundle";
inline constexpr unsigned newestVersion = 3;

template <typename Kind>
using Spelling = std::pair<Kind, llvm::StringLiteral>;

inline llvm::ArrayRef<Spelling<Step::Kind>> getSpellings(Step::Kind) {
  using enum Step::Kind;
  static constexpr Spelling<Step::Kind> spellings[] = {
      {Constant, "constant"}, {Scalar, "scalar"},    {Size, "size"},
      {Stride, "stride"},     {SmCount, "sm_count"}, {Add, "add"},
      {Sub, "sub"},           {Mul, "mul"},          {Div, "div"},
      {Rem, "rem"},           {CeilDiv, "ceil_div"}, {Min, "min"},
      {Max, "max"},           {Grid, "grid"},
  };
  return spellings;
}

inline llvm::ArrayRef<Spelling<Assumption::Kind>>
getSpellings(Assumption::Kind) {
  using enum Assumption::Kind;
  static constexpr Spelling<Assumption::Kind> spellings[] = {
      {Aligned, "aligned"},           {SizeMultiple, "size_multiple"},
      {SizeAtMost, "size_at_most"},   {StrideMultiple, "stride_multiple"},
      {Disjoint, "disjoint"},         {Equal, "equal"},
      {NotEqual, "not_equal"},        {Less, "less"},
      {LessOrEqual, "less_or_equal"},
  };
  return spellings;
}

inline llvm::ArrayRef<Spelling<Parameter::Kind>> getSpellings(Parameter::Kind) {
  using enum Parameter::Kind;
  static constexpr Spelling<Parameter::Kind> spellings[] = {
      {Scalar, "scalar"},        {Pointer, "pointer"},     {Integer, "integer"},
      {TensorMap, "tensor_map"}, {Workspace, "workspace"},
  };
  return spellings;
}

template <typename Kind>
llvm::StringRef getSpelling(Kind kind) {
  for (const auto &[candidate, spelling] : getSpellings(kind))
    if (candidate == kind)
      return spelling;
  llvm_unreachable("every kind has a spelling");
}

/// `T`, which is const when it is printed and mutable when it is parsed.
template <typename Qualified, typename T>
concept MaybeConst = std::same_as<std::remove_const_t<Qualified>, T>;

// Each `mapFields` presents the fields of one JSON object to `io`, in order.
// `fieldSince` takes the version that added a field, and the value that the
// field has in older files.

void mapFields(auto &io, MaybeConst<Argument> auto &argument) {
  io.field("name", argument.name);
  io.field("type", argument.type);
  io.field("array", argument.isArray);
  if (!argument.isArray)
    return;
  io.field("written", argument.isWritten);
  io.field("sizes", argument.sizes);
  io.field("strides", argument.strides);
  io.fieldSince(2, "opaque", argument.isOpaque, Argument().isOpaque);
}

void mapFields(auto &io, MaybeConst<Step> auto &step) {
  using enum Step::Kind;
  io.field("kind", step.kind);
  switch (step.kind) {
  case Constant:
    return io.field("value", step.value);
  case Scalar:
    return io.field("argument", step.argument);
  case Size:
  case Stride:
    io.field("argument", step.argument);
    return io.field("dimension", step.dimension);
  case SmCount:
    return;
  case Grid:
    // Axis 3 is no axis, so that every such step asks for its version.
    return io.fieldSince(3, "dimension", step.dimension, 3U);
  default:
    io.field("lhs", step.lhs);
    return io.field("rhs", step.rhs);
  }
}

void mapFields(auto &io, MaybeConst<Assumption> auto &assumption) {
  using enum Assumption::Kind;
  io.field("kind", assumption.kind);
  switch (assumption.kind) {
  case Aligned:
    io.field("argument", assumption.argument);
    io.field("value", assumption.value);
    break;
  case SizeMultiple:
  case SizeAtMost:
  case StrideMultiple:
    io.field("argument", assumption.argument);
    io.field("dimension", assumption.dimension);
    io.field("value", assumption.value);
    break;
  case Disjoint:
    io.field("argument", assumption.argument);
    io.field("other", assumption.other);
    break;
  default:
    io.field("lhs", assumption.lhs);
    io.field("rhs", assumption.rhs);
  }
  io.field("reason", assumption.reason);
}

/// These are fields of the parameter's object.
void mapRecipeFields(auto &io, MaybeConst<TensorMapRecipe> auto &recipe) {
  io.field("order", recipe.order);
  io.field("box", recipe.box);
  io.field("swizzle_bytes", recipe.swizzleBytes);
  const TensorMapRecipe plain;
  io.fieldSince(2, "steps", recipe.steps, plain.steps);
  io.fieldSince(2, "lower_corner", recipe.lowerCorner, plain.lowerCorner);
  io.fieldSince(2, "upper_corner", recipe.upperCorner, plain.upperCorner);
  io.fieldSince(2, "pads_with_nan", recipe.padsWithNaN, plain.padsWithNaN);
  io.fieldSince(2, "unsigned", recipe.isUnsigned, plain.isUnsigned);
  io.fieldSince(2, "promotion_bytes", recipe.promotionBytes,
                plain.promotionBytes);
}

void mapFields(auto &io, MaybeConst<Parameter> auto &parameter) {
  using enum Parameter::Kind;
  io.field("kind", parameter.kind);
  switch (parameter.kind) {
  case Scalar:
  case Pointer:
    return io.field("argument", parameter.argument);
  case Integer:
    return io.field("step", parameter.step);
  case TensorMap:
    io.field("argument", parameter.argument);
    return mapRecipeFields(io, parameter.tensorMap);
  case Workspace:
    return;
  }
}

void mapFields(auto &io, MaybeConst<Variant> auto &variant) {
  io.field("module", variant.module);
  io.field("symbol", variant.symbol);
  io.field("steps", variant.steps);
  io.field("assumptions", variant.assumptions);
  io.field("parameters", variant.parameters);
  io.field("grid_steps", variant.grid);
  io.field("block", variant.block);
  io.field("cluster", variant.cluster);
  io.field("shared_bytes", variant.sharedBytes);
  io.fieldSince(2, "extra_shared_step", variant.extraSharedBytes,
                Variant().extraSharedBytes);
  io.field("registers", variant.registers);
  io.field("workspace_step", variant.workspaceBytes);
  io.field("zero_workspace", variant.zeroWorkspace);
  const Variant plain;
  io.fieldSince(3, "zeroed_bytes", variant.zeroedBytes, plain.zeroedBytes);
  io.fieldSince(3, "cluster_step", variant.clusterBlocks, plain.clusterBlocks);
  io.fieldSince(3, "starts_early", variant.startsEarly, plain.startsEarly);
}

void mapFields(auto &io, MaybeConst<KernelManifest> auto &kernel) {
  io.field("name", kernel.name);
  io.field("arguments", kernel.arguments);
  io.field("variants", kernel.variants);
}

void mapFields(auto &io, MaybeConst<Signature> auto &signature) {
  io.field("name", signature.name);
  io.field("arguments", signature.arguments);
  io.field("packed", signature.packed);
  io.field("results", signature.results);
}

void mapFields(auto &io, MaybeConst<CodeModule> auto &module) {
  io.field("target", module.target);
  io.field("compute_capability", module.computeCapability);
  io.field("ptxas_version", module.ptxasVersion);
  io.field("ptx", module.ptx);
  io.binary("cubin", "cubin_sha256", module.cubin);
}

void mapFields(auto &io, MaybeConst<Bundle> auto &bundle) {
  io.header();
  io.field("kernels", bundle.kernels);
  io.field("modules", bundle.modules);
}

/// Returns the SHA-256 of `bytes` in lowercase hexadecimal.
std::string getChecksum(llvm::StringRef bytes);

} // namespace tilering::schema

#endif // TILERING_LIB_RUNTIME_BUNDLESCHEMA_H
