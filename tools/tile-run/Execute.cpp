//===- Execute.cpp - Runs a kernel on inputs from the host ----------------===//

#include "Execute.h"

#include "DeviceArray.h"
#include "tilering/Runtime/Error.h"
#include "tilering/Runtime/Kernel.h"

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
        return locate(describeArgument(arguments, position), std::move(error));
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
      if (Error error = array.download(describeArgument(arguments, position))
                            .moveInto(results[position]))
        return error;
    return results;
  }

  ArrayRef<ArgumentValue> getValues() const { return values; }

private:
  ArrayRef<Argument> arguments;
  std::vector<ArgumentValue> values;
  std::map<size_t, DeviceArray> arrays;
};
} // namespace

static Expected<ArrayArguments> runOnce(const Device &device,
                                        const Kernel &kernel,
                                        const DeviceArguments &arguments,
                                        const LaunchOptions &options) {
  if (Error error = arguments.upload())
    return error;
  if (Error error = kernel.launch(arguments.getValues(), options))
    return error;
  if (Error error = device.synchronize(options.stream))
    return error;
  return arguments.download();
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

Expected<ArrayArguments>
tilering::execute(const Device &device, const Bundle &bundle,
                  const KernelManifest &manifest, ArrayRef<Input> inputs,
                  std::optional<std::array<int64_t, 3>> grid, unsigned runs) {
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

  Expected<ArrayArguments> first = runOnce(device, *kernel, arguments, options);
  for (unsigned run = 1; first && run < runs; ++run) {
    Expected<ArrayArguments> next =
        runOnce(device, *kernel, arguments, options);
    if (!next)
      return next;
    for (const auto &[position, array] : *next)
      if (array.bytes != first->at(position).bytes)
        return make_error<KernelFault>(
            formatv("runs 1 and {0} left different bits in {1}", run + 1,
                    describeArgument(manifest.arguments, position)));
  }
  return first;
}
