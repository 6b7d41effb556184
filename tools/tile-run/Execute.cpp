//===- Execute.cpp - Runs a kernel on inputs from the host ----------------===//

#include "Execute.h"

#include "Allocator.h"
#include "DeviceArray.h"
#include "tilering/Runtime/Error.h"
#include "tilering/Runtime/Function.h"

using namespace llvm;
using namespace tilering;

namespace {
/// The arguments of a kernel, placed on a device.
class DeviceArguments {
public:
  explicit DeviceArguments(ArrayRef<Argument> arguments)
      : arguments(arguments) {}

  Error place(const Device &device, ArrayRef<Input> inputs) {
    for (auto [position, argument, input] : enumerate(arguments, inputs)) {
      if (const auto *bits = std::get_if<uint64_t>(&input)) {
        values.push_back(ArgumentValue::getScalar(argument.type, *bits));
        continue;
      }
      if (Error error = DeviceArray::create(device, argument, position,
                                            std::get<ArrayInput>(input))
                            .moveInto(arrays[position]))
        return locate(describe(position), std::move(error));
      values.push_back(arrays[position].getValue());
    }
    return Error::success();
  }

  Error upload() const {
    for (const DeviceArray &array : make_second_range(arrays))
      if (Error error = array.upload())
        return error;
    return Error::success();
  }

  Expected<ArrayArguments> download() const {
    ArrayArguments results;
    for (const auto &[position, array] : arrays)
      if (Error error =
              array.download(describe(position)).moveInto(results[position]))
        return error;
    return results;
  }

  std::string describe(size_t position) const {
    return describeArgument(arguments, position);
  }
  ArrayRef<ArgumentValue> getValues() const { return values; }

private:
  ArrayRef<Argument> arguments;
  std::vector<ArgumentValue> values;
  std::map<size_t, DeviceArray> arrays;
};
} // namespace

/// Runs a kernel or a function, and returns the latter's results.
using Work = function_ref<Expected<std::vector<HostArray>>()>;

static Expected<Outcome> runOnce(const Device &device,
                                 const DeviceArguments &arguments, Work work) {
  Outcome outcome;
  if (Error error = arguments.upload())
    return error;
  if (Error error = work().moveInto(outcome.results))
    return error;
  if (Error error = device.synchronize(/*stream=*/nullptr))
    return error;
  if (Error error = arguments.download().moveInto(outcome.arguments))
    return error;
  return outcome;
}

static Expected<Outcome> repeat(const Device &device,
                                const DeviceArguments &arguments, unsigned runs,
                                Work work) {
  Expected<Outcome> first = runOnce(device, arguments, work);
  for (unsigned run = 1; first && run < runs; ++run) {
    Expected<Outcome> next = runOnce(device, arguments, work);
    if (!next)
      return next;
    auto differ = [&](const Twine &name) {
      return make_error<KernelFault>(
          formatv("runs 1 and {0} left different bits in {1}", run + 1, name));
    };
    for (const auto &[position, array] : next->arguments)
      if (array.bytes != first->arguments.at(position).bytes)
        return differ(arguments.describe(position));
    for (auto [position, array] : enumerate(next->results))
      if (array.bytes != first->results[position].bytes)
        return differ("result " + Twine(position));
  }
  return first;
}

/// Says which variant is going to run, if there is a choice.
static Error announceVariant(const Kernel &kernel,
                             ArrayRef<ArgumentValue> values,
                             const LaunchOptions &options) {
  Expected<size_t> position = kernel.chooseVariant(values, options);
  if (!position || kernel.getNumVariants() == 1)
    return position.takeError();
  const Variant &variant = kernel.getVariant(*position);
  outs() << formatv("variant: {0} (symbol '{1}', cluster [{2}])\n", *position,
                    variant.symbol, iterator_range(variant.cluster));
  outs().flush();
  return Error::success();
}

Expected<Outcome> tilering::execute(const Device &device, const Bundle &bundle,
                                    const KernelManifest &manifest,
                                    ArrayRef<Input> inputs,
                                    std::optional<std::array<int64_t, 3>> grid,
                                    unsigned runs) {
  std::unique_ptr<Kernel> kernel;
  if (Error error =
          Kernel::load(device, bundle, manifest.name).moveInto(kernel))
    return error;
  DeviceArguments arguments(manifest.arguments);
  if (Error error = arguments.place(device, inputs))
    return error;

  LaunchOptions options = {.grid = grid};
  if (Error error = announceVariant(*kernel, arguments.getValues(), options))
    return error;
  if (Error error = kernel->getWorkspaceBytes(arguments.getValues(), grid)
                        .moveInto(options.workspaceBytes))
    return error;
  auto workspace = DeviceBuffer::allocate(device, options.workspaceBytes);
  if (!workspace)
    return locate("the workspace", workspace.takeError());
  options.workspace = workspace->getAddress();

  return repeat(
      device, arguments, runs, [&]() -> Expected<std::vector<HostArray>> {
        if (Error error = kernel->launch(arguments.getValues(), options))
          return error;
        return std::vector<HostArray>();
      });
}

static Expected<HostArray> download(const Device &device,
                                    const TileRingResult &result) {
  auto value = ArgumentValue::getArray(*unwrapType(result.type),
                                       reinterpret_cast<uintptr_t>(result.data),
                                       ArrayRef(result.sizes, result.rank),
                                       ArrayRef(result.strides, result.rank));
  Expected<HostArray> array = HostArray::create(value.type, value.sizes);
  if (!array || value.isEmpty())
    return array;
  std::vector<uint8_t> span(value.getSpanBytes());
  if (Error error = device.withContext([&] {
        return TILERING_CALL_DRIVER(device.getDriver(), cuMemcpyDtoH,
                                    span.data(), value.bits, span.size());
      }))
    return error;
  array->gather(span.data(), value.strides);
  return array;
}

static Expected<std::vector<HostArray>> call(const Device &device,
                                             const Function &function,
                                             ArrayRef<ArgumentValue> values,
                                             size_t resultCount) {
  Allocator allocator(device);
  TileRingAllocator hooks = allocator.getHooks();
  std::vector<TileRingResult> results(resultCount);
  if (Error error = allocator.explain(
          function.call(values, results, &hooks, /*stream=*/nullptr)))
    return error;
  if (Error error = device.synchronize(/*stream=*/nullptr))
    return error;
  std::vector<HostArray> arrays;
  for (const TileRingResult &result : results)
    if (Error error = download(device, result).moveInto(arrays.emplace_back()))
      return error;
  return arrays;
}

Expected<Outcome> tilering::execute(const Device &device,
                                    const TileRingFunctionCode &code,
                                    const Signature &signature,
                                    ArrayRef<Input> inputs, unsigned runs) {
  Expected<std::unique_ptr<Function>> function = Function::load(device, code);
  if (!function)
    return function.takeError();
  DeviceArguments arguments(signature.arguments);
  if (Error error = arguments.place(device, inputs))
    return error;
  return repeat(device, arguments, runs, [&] {
    return call(device, **function, arguments.getValues(),
                signature.results.size());
  });
}
