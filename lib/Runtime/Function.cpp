//===- Function.cpp - Loads and calls host functions ----------------------===//

#include "tilering/Runtime/Function.h"

#include "Call.h"
#include "LaunchChecks.h"
#include "tilering/Runtime/Error.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace tilering;

Expected<FunctionContents>
FunctionContents::parse(const TileRingFunctionCode &code) {
  if (code.version > TileRingFunctionCode::newestVersion)
    return makeError("the function's code has version {0}, but this runtime "
                     "reads only up to version {1}; upgrade TileRing",
                     code.version, TileRingFunctionCode::newestVersion);
  FunctionContents contents;
  if (Error error = parseSignature(code.signature).moveInto(contents.signature))
    return error;
  if (StringRef text = code.bundle; !text.empty())
    if (Error error = parseBundle(text).moveInto(contents.bundle))
      return error;
  return contents;
}

Expected<std::unique_ptr<Function>>
Function::load(const Device &device, const TileRingFunctionCode &code) {
  Expected<FunctionContents> contents = FunctionContents::parse(code);
  if (!contents)
    return contents.takeError();
  std::unique_ptr<Function> function(new Function(code));
  function->signature = std::move(contents->signature);
  if (!contents->bundle.kernels.empty())
    if (Error error = Kernel::loadAll(device, contents->bundle)
                          .moveInto(function->kernels))
      return error;
  if (code.constantBytes == 0)
    return function;

  if (Error error = DeviceBuffer::allocate(device, code.constantBytes)
                        .moveInto(function->constants))
    return error;
  if (Error error =
          function->constants.write({code.constants, code.constantBytes}))
    return error;
  // A call may come on a stream that does not wait for the default one.
  if (Error error = device.synchronize(nullptr))
    return error;
  return function;
}

Error Function::call(ArrayRef<ArgumentValue> values,
                     MutableArrayRef<TileRingResult> results,
                     const TileRingAllocator *allocator,
                     CUstream stream) const {
  if (Error error = checkArguments(signature.arguments, values))
    return error;
  for (unsigned position : signature.packed)
    if (Error error = checkPacked(values[position], "its type has no strides"))
      return locate(describeArgument(signature.arguments, position),
                    std::move(error));
  if (results.size() != signature.results.size())
    return makeError("the number of results must be {0}, but is {1}",
                     signature.results.size(), results.size());

  auto arguments = map_to_vector<8>(values, [](const ArgumentValue &value) {
    if (!value.isArray)
      return TileRingArgument{wrapType(value.type), TileRingRankScalar,
                              &value.bits};
    return TileRingArgument{
        wrapType(value.type), static_cast<int32_t>(value.sizes.size()),
        getPointer(value.bits), value.sizes.data(), value.strides.data()};
  });
  TileRingCall call(kernels, results, allocator, stream);
  code.body(&call, arguments.data(), getPointer(constants.getAddress()));
  return call.takeError();
}
