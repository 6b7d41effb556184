//===- Fixture.h - A kernel on the mock GPU, for tests to vary --*- C++ -*-===//

#ifndef TILERING_TEST_RUNTIME_FIXTURE_H
#define TILERING_TEST_RUNTIME_FIXTURE_H

#include "MockGpu.h"
#include "tilering/Runtime/Kernel.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tilering::test {

/// Returns the message of an error, and "" for success.
inline std::string message(llvm::Error error) {
  return llvm::toString(std::move(error));
}
template <typename T>
std::string message(llvm::Expected<T> result) {
  return message(result.takeError());
}

/// An address with every alignment.
inline constexpr uint64_t base = 0x100000;

inline ArgumentValue matrix(uint64_t address, const Extents &sizes,
                            const Extents &strides) {
  return ArgumentValue::getArray(ElementType::F16, address, sizes, strides);
}

/// Holds the kernel `k(A, C, n)`, where A and C are f16 matrices of any layout
/// and C is written, and arguments that it accepts.
class KernelTest : public testing::Test {
protected:
  KernelTest() {
    gpu = MockGpu();
    bundle.modules = {{.target = "sm_90a",
                       .computeCapability = 90,
                       .ptx = "the ptx",
                       .cubin = "\177ELF",
                       .ptxasVersion = "13.3.73"}};
    Argument a = {.name = "A",
                  .type = ElementType::F16,
                  .isArray = true,
                  .sizes = {std::nullopt, std::nullopt},
                  .strides = {std::nullopt, std::nullopt}};
    Argument c = a;
    c.name = "C";
    c.isWritten = true;
    bundle.kernels = {
        {.name = "k",
         .arguments = {a, c, {.name = "n", .type = ElementType::I32}},
         .variants = {{.symbol = "k0"}}}};
  }

  KernelManifest &manifest() { return bundle.kernels.front(); }
  Argument &argument(size_t position) { return manifest().arguments[position]; }
  Variant &variant() { return manifest().variants.front(); }

  unsigned addStep(Step step) {
    variant().steps.push_back(step);
    return variant().steps.size() - 1;
  }
  unsigned addConstant(int64_t value) { return addStep({.value = value}); }

  /// Gives the kernel a last parameter of `bytes` bytes.
  void addParameter(const Parameter &parameter, size_t bytes = 8) {
    variant().parameters.push_back(parameter);
    gpu.parameterBytes.push_back(bytes);
  }
  void addTensorMap(unsigned argument, const TensorMapRecipe &recipe) {
    addParameter({.kind = Parameter::Kind::TensorMap,
                  .argument = argument,
                  .tensorMap = recipe},
                 sizeof(CUtensorMap));
  }

  /// Adds a last argument, an f16 array of `rank` dimensions with one element.
  void addArray(const std::string &name, size_t rank) {
    std::vector<std::optional<int64_t>> dynamic(rank);
    manifest().arguments.push_back({.name = name,
                                    .type = ElementType::F16,
                                    .isArray = true,
                                    .sizes = dynamic,
                                    .strides = dynamic});
    values.push_back(matrix(3 * base, Extents(rank, 1), Extents(rank, 1)));
  }

  /// Loads the kernel, runs `body`, and releases everything. Returns the
  /// message of the first error.
  std::string withKernel(
      llvm::function_ref<llvm::Error(const Device &, const Kernel &)> body) {
    auto devices = listDevices(MockGpu::getDriver());
    if (!devices)
      return message(devices.takeError());
    auto device =
        Device::open(MockGpu::getDriver(), devices->front(),
                     [&](const std::string &text) { notices.push_back(text); });
    if (!device)
      return message(device.takeError());
    auto kernel = Kernel::load(**device, bundle, "");
    if (!kernel)
      return message(kernel.takeError());
    return message(body(**device, **kernel));
  }

  std::string launch() {
    size_t earlier = gpu.launches.size();
    std::string error = withKernel([&](const Device &, const Kernel &kernel) {
      return kernel.launch(values, options);
    });
    EXPECT_TRUE(error.empty() || gpu.launches.size() == earlier);
    return error;
  }

  MockGpu &gpu = MockGpu::get();
  Bundle bundle;
  std::vector<ArgumentValue> values = {
      matrix(base, {64, 32}, {32, 1}), matrix(2 * base, {64, 32}, {32, 1}),
      ArgumentValue::getScalar(ElementType::I32, 7)};
  LaunchOptions options = {.grid = {{1, 1, 1}}};
  std::vector<std::string> notices;
};

} // namespace tilering::test

#endif // TILERING_TEST_RUNTIME_FIXTURE_H
