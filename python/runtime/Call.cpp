//===- Call.cpp - Hands arguments to the runtime --------------------------===//

#include "Call.h"

using namespace tilering::python;

static void reportNotice(const char *message, void *) {
  nb::gil_scoped_acquire lock;
  try {
    callModule("tilering._notices", "give", decode(message));
  } catch (nb::python_error &error) {
    error.discard_as_unraisable("a notice of the runtime");
  }
}

GpuKernel::GpuKernel(const nb::bytes &bundle, const char *name, int device) {
  std::string_view text(bundle.c_str(), bundle.size());
  check(withoutInterpreter([&] {
    return tileRingKernelLoad(text.data(), text.size(), name, device,
                              reportNotice, nullptr, &kernel);
  }));
}

void Call::setGrid(nb::handle blocks) {
  std::array<int64_t, 3> &extents =
      grid.emplace(std::array<int64_t, 3>{1, 1, 1});
  auto read = [&](size_t axis, nb::handle extent) {
    // NumPy's integers will do, but not a float that happens to be whole.
    return PyIndex_Check(extent.ptr()) && nb::try_cast(extent, extents[axis]);
  };
  bool isValid = true;
  if (PyTuple_Check(blocks.ptr()) || PyList_Check(blocks.ptr())) {
    nb::tuple items(blocks);
    isValid = !items.empty() && items.size() <= extents.size();
    for (size_t axis = 0; isValid && axis < items.size(); ++axis)
      isValid = read(axis, items[axis]);
  } else {
    isValid = read(0, blocks);
  }
  if (!isValid)
    refuse("the grid must be one to three integers of 64 bits, but is {!r}",
           blocks);
}

llvm::SmallVector<TileRingArgument, 16> Call::getKernelArguments() const {
  llvm::SmallVector<TileRingArgument, 16> result;
  for (unsigned source : sources) {
    const Argument &argument = arguments[source];
    if (argument.kind == Argument::Kind::Array)
      result.push_back({argument.type,
                        static_cast<int32_t>(argument.sizes.size()),
                        reinterpret_cast<const void *>(argument.bits),
                        argument.sizes.data(), argument.strides.data()});
    else
      result.push_back({argument.type, TileRingRankScalar, &argument.bits});
  }
  return result;
}

void Call::launch(GpuKernel kernel, bool needsWorkspace) const {
  auto values = getKernelArguments();
  size_t bytes = 0;
  if (needsWorkspace)
    check(tileRingKernelGetWorkspaceBytes(kernel.kernel, values.data(),
                                          values.size(), getGrid(), &bytes));
  // Once released, PyTorch gives it only to later work on the same stream.
  nb::object workspace;
  void *address = nullptr;
  if (bytes != 0) {
    workspace = callModule("tilering._cuda", "allocate", bytes, device);
    address = reinterpret_cast<void *>(
        nb::cast<uintptr_t>(workspace.attr("data_ptr")()));
  }
  // The driver blocks when its queue is full.
  check(withoutInterpreter([&] {
    return tileRingKernelLaunch(kernel.kernel, values.data(), values.size(),
                                getGrid(), address, bytes, stream);
  }));
}
