//===- LaunchFile.cpp - What a launch.json describes ----------------------===//

#include "LaunchFile.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using json::Path;

namespace tilering::sim {

size_t getSize(const Argument &argument) {
  if (const auto *scalar = std::get_if<ScalarArgument>(&argument))
    return scalar->size;
  return std::holds_alternative<BufferArgument>(argument) ? sizeof(CUdeviceptr)
                                                          : sizeof(CUtensorMap);
}

static bool refuse(Path path, StringLiteral message) {
  path.report(message);
  return false;
}

namespace {
/// Reads the fields of one object. Each method returns whether it succeeded.
class Fields {
public:
  Fields(const json::Value &value, Path path)
      : value(value), path(path), mapper(value, path) {}

  template <typename T>
  bool read(StringLiteral key, T &result) {
    return mapper && mapper.map(key, result);
  }

  bool read(StringLiteral key, uint32_t &result) {
    uint64_t wide = 0;
    return read(key, wide) && narrow(key, wide, result);
  }

  bool read(StringLiteral key, std::vector<uint32_t> &result) {
    std::vector<uint64_t> wide;
    return read(key, wide) && all_of(wide, [&](uint64_t each) {
             return narrow(key, each, result.emplace_back());
           });
  }

  bool read(StringLiteral key, std::vector<int> &result) {
    std::vector<int64_t> wide;
    if (!read(key, wide))
      return false;
    result.assign(wide.begin(), wide.end());
    return require(key, equal(result, wide), "expected signed 32-bit integers");
  }

  bool read(StringLiteral key, std::array<uint32_t, 3> &result) {
    std::vector<uint32_t> extents;
    if (!read(key, extents) || !require(key, extents.size() == result.size(),
                                        "expected three extents"))
      return false;
    copy(extents, result.begin());
    return true;
  }

  template <typename T>
  bool choose(StringLiteral key, T &result,
              std::initializer_list<std::pair<StringRef, T>> choices) {
    std::string name;
    if (!read(key, name))
      return false;
    for (auto [choice, meaning] : choices) {
      if (choice == name) {
        result = meaning;
        return true;
      }
    }
    return require(key, false, "unknown value");
  }

  bool has(StringRef key) const { return mapper && get(key); }
  const json::Value *get(StringRef key) const {
    return value.getAsObject()->get(key);
  }
  bool require(StringRef key, bool condition, StringLiteral message) {
    return condition || refuse(path.field(key), message);
  }

private:
  bool narrow(StringRef key, uint64_t wide, uint32_t &result) {
    result = wide;
    return require(key, isUInt<32>(wide), "expected an integer below 2^32");
  }

  const json::Value &value;
  Path path;
  json::ObjectMapper mapper;
};
} // namespace

// `llvm::json` finds the overloads of `fromJSON` by their arguments.

static bool fromJSON(const json::Value &value, BufferSpec &buffer, Path path) {
  Fields fields(value, path);
  std::vector<uint64_t> shape;
  std::pair<bool, bool> role;
  if (!fields.read("name", buffer.name) ||
      !fields.require("name",
                      !buffer.name.empty() &&
                          buffer.name.find_first_of({'/', '\0'}) ==
                              std::string::npos,
                      "expected a file name without a folder") ||
      !fields.choose<uint64_t>("dtype", buffer.size,
                               {{"i8", 1},
                                {"u8", 1},
                                {"e4m3", 1},
                                {"e5m2", 1},
                                {"i16", 2},
                                {"u16", 2},
                                {"f16", 2},
                                {"bf16", 2},
                                {"i32", 4},
                                {"u32", 4},
                                {"f32", 4},
                                {"i64", 8},
                                {"u64", 8},
                                {"f64", 8}}) ||
      !fields.read("shape", shape) ||
      !fields.choose("role", role,
                     {{"in", {true, false}},
                      {"out", {false, true}},
                      {"inout", {true, true}}}))
    return false;
  std::tie(buffer.isInput, buffer.isOutput) = role;
  for (uint64_t extent : shape)
    buffer.size = SaturatingMultiply(buffer.size, extent);
  return true;
}

static bool fromJSON(const json::Value &value, PixelBox &box, Path path) {
  Fields fields(value, path);
  return fields.read("lower_corner", box.lowerCorner) &&
         fields.read("upper_corner", box.upperCorner) &&
         fields.read("channels", box.channels) &&
         fields.read("pixels", box.pixels);
}

static bool readBox(Fields &fields, TensorMapArgument &map) {
  size_t rank = map.sizes.size();
  if (!fields.has("im2col"))
    return fields.read("box", map.box) &&
           fields.require("box", map.box.size() == rank,
                          "expected as many entries as dims has");
  PixelBox &box = map.im2col.emplace();
  return fields.require("box", !fields.has("box"),
                        "expected either box or im2col") &&
         fields.require("dims", rank >= 3,
                        "expected three or more entries for im2col") &&
         fields.read("im2col", box) &&
         fields.require(
             "im2col",
             box.lowerCorner.size() + 2 == rank &&
                 box.upperCorner.size() + 2 == rank,
             "expected corners with two entries fewer than dims has");
}

static bool fromJSON(const json::Value &value, TensorMapArgument &map,
                     Path path) {
  Fields fields(value, path);
  return fields.read("buffer", map.buffer) &&
         fields.choose("dtype", map.dataType,
                       {{"u8", CU_TENSOR_MAP_DATA_TYPE_UINT8},
                        {"u16", CU_TENSOR_MAP_DATA_TYPE_UINT16},
                        {"u32", CU_TENSOR_MAP_DATA_TYPE_UINT32},
                        {"i32", CU_TENSOR_MAP_DATA_TYPE_INT32},
                        {"u64", CU_TENSOR_MAP_DATA_TYPE_UINT64},
                        {"i64", CU_TENSOR_MAP_DATA_TYPE_INT64},
                        {"f16", CU_TENSOR_MAP_DATA_TYPE_FLOAT16},
                        {"f32", CU_TENSOR_MAP_DATA_TYPE_FLOAT32},
                        {"f64", CU_TENSOR_MAP_DATA_TYPE_FLOAT64},
                        {"bf16", CU_TENSOR_MAP_DATA_TYPE_BFLOAT16},
                        {"f32_ftz", CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ},
                        {"tf32", CU_TENSOR_MAP_DATA_TYPE_TFLOAT32},
                        {"tf32_ftz", CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ}}) &&
         fields.read("dims", map.sizes) &&
         fields.read("strides_bytes", map.strides) &&
         fields.require("strides_bytes",
                        map.strides.size() + 1 == map.sizes.size(),
                        "expected one entry fewer than dims has") &&
         readBox(fields, map) &&
         fields.read("element_strides", map.elementStrides) &&
         fields.require("element_strides",
                        map.elementStrides.size() == map.sizes.size(),
                        "expected as many entries as dims has") &&
         fields.choose("swizzle", map.swizzle,
                       {{"none", CU_TENSOR_MAP_SWIZZLE_NONE},
                        {"32B", CU_TENSOR_MAP_SWIZZLE_32B},
                        {"64B", CU_TENSOR_MAP_SWIZZLE_64B},
                        {"128B", CU_TENSOR_MAP_SWIZZLE_128B}}) &&
         fields.choose("interleave", map.interleave,
                       {{"none", CU_TENSOR_MAP_INTERLEAVE_NONE}}) &&
         fields.choose(
             "oob_fill", map.fill,
             {{"zero", CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE},
              {"nan", CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA}});
}

static bool readInteger(Fields &fields, StringLiteral key, unsigned width,
                        Argument &argument) {
  int64_t value = 0;
  if (!fields.read(key, value))
    return false;
  argument = ScalarArgument{static_cast<uint64_t>(value), width / 8};
  return fields.require(key, isIntN(width, value) || isUIntN(width, value),
                        "the integer does not fit its type");
}

static bool readFloat(Fields &fields, StringLiteral key, Argument &argument) {
  double value = 0;
  if (!fields.read(key, value))
    return false;
  argument = key == "f64" ? ScalarArgument{bit_cast<uint64_t>(value), 8}
                          : ScalarArgument{bit_cast<uint32_t, float>(value), 4};
  return true;
}

static bool fromJSON(const json::Value &value, Argument &argument, Path path) {
  if (!value.getAsObject() || value.getAsObject()->size() != 1)
    return refuse(path, "expected an object with one key");
  Fields fields(value, path);
  if (fields.has("buffer"))
    return fields.read("buffer", argument.emplace<BufferArgument>().buffer);
  if (fields.has("tensor_map"))
    return fields.read("tensor_map", argument.emplace<TensorMapArgument>());
  if (fields.has("null")) {
    argument = ScalarArgument{0, sizeof(CUdeviceptr)};
    return true;
  }
  for (auto [key, width] : {std::pair<StringLiteral, unsigned>{"i8", 8},
                            {"i16", 16},
                            {"i32", 32},
                            {"i64", 64}})
    if (fields.has(key))
      return readInteger(fields, key, width, argument);
  for (StringLiteral key : {StringLiteral("f32"), StringLiteral("f64")})
    if (fields.has(key))
      return readFloat(fields, key, argument);
  return refuse(path, "unknown kind of parameter");
}

static bool checkBufferNames(const LaunchFile &launch, Path path) {
  StringSet<> names;
  for (auto [index, buffer] : enumerate(launch.buffers))
    if (!names.insert(buffer.name).second)
      return refuse(path.field("buffers").index(index), "duplicate name");
  for (auto [index, argument] : enumerate(launch.arguments)) {
    const auto *pointer = std::get_if<BufferArgument>(&argument);
    const auto *map = std::get_if<TensorMapArgument>(&argument);
    if ((pointer && !names.contains(pointer->buffer)) ||
        (map && !names.contains(map->buffer)))
      return refuse(path.field("params").index(index), "unknown buffer");
  }
  return true;
}

static bool fromJSON(const json::Value &value, LaunchFile &launch, Path path) {
  Fields fields(value, path);
  return fields.read("entry", launch.entry) &&
         fields.choose<unsigned>("arch", launch.computeCapability,
                                 {{"sm_90", 90},
                                  {"sm_90a", 90},
                                  {"sm_120", 120},
                                  {"sm_120a", 120}}) &&
         fields.read("grid", launch.grid) &&
         fields.read("block", launch.block) &&
         (!fields.has("cluster") ||
          fields.read("cluster", launch.cluster.emplace())) &&
         fields.read("dynamic_shared_bytes", launch.dynamicSharedBytes) &&
         fields.read("buffers", launch.buffers) &&
         fields.read("params", launch.arguments) &&
         checkBufferNames(launch, path);
}

/// LLVM's parser recurses without a limit of its own.
static Error checkNesting(StringRef text) {
  constexpr int maxDepth = 64;
  int depth = 0;
  bool isInString = false;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == '"')
      isInString = !isInString;
    else if (isInString)
      at += c == '\\';
    else if (c == ']' || c == '}')
      --depth;
    else if ((c == '[' || c == '{') && ++depth > maxDepth)
      return createStringError("line %zu nests deeper than the limit of %d",
                               text.take_front(at).count('\n') + 1, maxDepth);
  }
  return Error::success();
}

Expected<LaunchFile> parseLaunchFile(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  if (Error error = checkNesting(text))
    return error;
  return json::parse<LaunchFile>(text, "launch");
}

} // namespace tilering::sim
