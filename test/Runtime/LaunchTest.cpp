//===- LaunchTest.cpp - What the runtime asks of the driver ---------------===//

#include "Fixture.h"
#include "tilering/Runtime/Error.h"

#include <set>

using namespace tilering;
using namespace tilering::test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using LaunchTest = KernelTest;

static auto *const sideStream = reinterpret_cast<CUstream>(0x5eed);

TEST_F(LaunchTest, PassesParametersAndConfiguration) {
  addParameter({.kind = Parameter::Kind::Pointer, .argument = 1});
  addParameter({.kind = Parameter::Kind::Scalar, .argument = 2}, 4);
  variant().block = {128, 3, 1};
  variant().sharedBytes = 49152;
  options = {.grid = {{4, 5, 6}}, .stream = sideStream};
  ASSERT_EQ(launch(), "");
  const MockGpu::Launch &seen = gpu.launches.back();
  EXPECT_EQ(seen.getWord(0), 2 * base);
  EXPECT_EQ(seen.getWord(1), 7U);
  EXPECT_THAT(seen.grid, ElementsAre(4, 5, 6));
  EXPECT_THAT(seen.block, ElementsAre(128, 3, 1));
  EXPECT_FALSE(seen.cluster);
  EXPECT_EQ(seen.stream, sideStream);
  EXPECT_EQ(seen.sharedBytes, 49152U);
  EXPECT_EQ(gpu.functions["k0"], 49152) << "no opt-in";
}

TEST_F(LaunchTest, TheGridHasOneSource) {
  options.grid.reset();
  EXPECT_EQ(launch(),
            "the kernel does not compute its grid, so one must be given");
  variant().grid = {addConstant(2), addConstant(3), addConstant(4)};
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.launches.back().grid, ElementsAre(2, 3, 4));
  options.grid = {1, 1, 1};
  EXPECT_EQ(launch(), "the kernel computes its own grid, so none may be given");
}

TEST_F(LaunchTest, GridLimits) {
  options.grid = {0x7fffffff, 65535, 65535};
  EXPECT_EQ(launch(), "");
  options.grid = {0x80000000, 1, 1};
  EXPECT_EQ(
      launch(),
      "the grid must have 0 to 2147483647 blocks along x, but has 2147483648");
  options.grid = {1, 65536, 1};
  EXPECT_EQ(launch(),
            "the grid must have 0 to 65535 blocks along y, but has 65536");
  options.grid = {0, 1, -1};
  EXPECT_EQ(launch(),
            "the grid must have 0 to 65535 blocks along z, but has -1");
}

TEST_F(LaunchTest, AnEmptyGridSkipsTheLaunch) {
  options.grid = {0, 65536, 1};
  EXPECT_EQ(launch(), "");
  EXPECT_THAT(gpu.launches, IsEmpty());
}

TEST_F(LaunchTest, Clusters) {
  variant().cluster = {1, 2, 1};
  EXPECT_EQ(launch(),
            "the grid must be whole clusters of 2 blocks along y, but has 1");
  options.grid = {1, 4, 1};
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.launches.back().cluster,
              testing::Optional(ElementsAre(1, 2, 1)));
}

TEST_F(LaunchTest, AStepGivesTheSizeOfClusters) {
  variant().clusterBlocks =
      addStep({.kind = Step::Kind::Scalar, .argument = 2});
  options.grid = {14, 1, 1};
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.launches.back().cluster,
              testing::Optional(ElementsAre(7, 1, 1)));
  values[2].bits = 4;
  EXPECT_THAT(launch(), HasSubstr("must be whole clusters of 4 blocks"));
  for (int blocks : {0, 9}) {
    values[2].bits = blocks;
    EXPECT_THAT(launch(), HasSubstr("a cluster, n, must have 1 to 8 blocks"));
  }
}

TEST_F(LaunchTest, AGridMayFollowFromTheCallers) {
  unsigned one = addConstant(1);
  variant().grid = {addStep({.kind = Step::Kind::Grid, .dimension = 1}), one,
                    one};
  options.grid = {2, 5, 3};
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.launches.back().grid, ElementsAre(5, 1, 1));
  options.grid.reset();
  EXPECT_THAT(launch(), HasSubstr("so one must be given"));
}

TEST_F(LaunchTest, AnEarlyStart) {
  for (bool startsEarly : {false, true}) {
    variant().startsEarly = startsEarly;
    ASSERT_EQ(launch(), "");
    EXPECT_EQ(gpu.launches.back().startsEarly, startsEarly);
  }
}

TEST_F(LaunchTest, OnlyTheStartOfAWorkspaceIsZeroed) {
  alignas(workspaceAlignment) std::array<uint8_t, 4> workspace = {1, 1, 1, 1};
  variant().workspaceBytes = addConstant(4);
  variant().zeroWorkspace = true;
  variant().zeroedBytes = 3;
  options.workspace = reinterpret_cast<uintptr_t>(workspace.data());
  options.workspaceBytes = workspace.size();
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(workspace, ElementsAre(0, 0, 0, 1));
}

/// Gives `manifest` a special and a general variant, each with and without
/// clusters of two blocks.
static void addClusterVariants(KernelManifest &manifest) {
  Variant general = manifest.variants.front();
  Variant special = general;
  special.symbol = "special";
  special.assumptions = {{.kind = Assumption::Kind::Aligned, .value = 16}};
  manifest.variants = {special, special, general, general};
  manifest.variants[0].cluster = manifest.variants[2].cluster = {2, 1, 1};
}

TEST_F(LaunchTest, TheGridTakesPartInTheChoiceOfAVariant) {
  unsigned one = addConstant(1);
  variant().grid = {addStep({.kind = Step::Kind::Scalar, .argument = 2}), one,
                    one};
  options.grid.reset();
  addClusterVariants(manifest());
  for (size_t position : {0, 1, 2, 3}) {
    values[0].bits = base + (position < 2 ? 0 : 2);
    values[2].bits = 4 + (position % 2);
    auto choose = [&](const Device &, const Kernel &kernel) {
      EXPECT_EQ(llvm::cantFail(kernel.chooseVariant(values, options)),
                position);
      return kernel.launch(values, options);
    };
    ASSERT_EQ(withKernel(choose), "");
    EXPECT_EQ(gpu.launches.back().symbol, position < 2 ? "special" : "k0");
    EXPECT_EQ(gpu.launches.back().cluster.has_value(), position % 2 == 0);
  }
}

TEST_F(LaunchTest, EachReasonIsGivenOnce) {
  addClusterVariants(manifest());
  options.grid = {2, 65536, 1};
  std::string tooTall =
      "the grid must have 0 to 65535 blocks along y, but has 65536";
  EXPECT_EQ(launch(), tooTall);
  values[0].bits = base + 2;
  EXPECT_EQ(launch(), "no variant of the kernel fits the arguments:\n"
                      "  variants 0, 1: argument 0 ('A'): the address must be "
                      "a multiple of 16 bytes, but is 0x100002\n"
                      "  variants 2, 3: " +
                          tooTall);
}

TEST_F(LaunchTest, TheWorkspaceIsThatOfTheVariantForTheGrid) {
  std::array steps = {addConstant(1), addConstant(2), addConstant(3),
                      addConstant(4)};
  addClusterVariants(manifest());
  for (auto [each, step] : llvm::zip_equal(manifest().variants, steps))
    each.workspaceBytes = step;
  options.grid = {3, 1, 1};
  uint64_t bytes = 0;
  auto ask = [&](const Device &, const Kernel &kernel) {
    return kernel.getWorkspaceBytes(values, options.grid).moveInto(bytes);
  };
  ASSERT_EQ(withKernel(ask), "");
  EXPECT_EQ(bytes, 2U);
  options.grid = {4, 1, 1};
  ASSERT_EQ(withKernel(ask), "");
  EXPECT_EQ(bytes, 1U);
}

TEST_F(LaunchTest, WorkspaceChecks) {
  variant().workspaceBytes =
      addStep({.kind = Step::Kind::Scalar, .argument = 2});
  EXPECT_EQ(launch(), "the workspace must have 7 bytes, but has 0");
  options.workspaceBytes = 7;
  EXPECT_EQ(launch(), "the address of the workspace must be a nonzero multiple "
                      "of 256 bytes, but is 0x0");
  options.workspace = base + 16;
  EXPECT_THAT(launch(), HasSubstr("but is 0x100010"));
  values[2].bits = -1;
  EXPECT_EQ(launch(),
            "the size of the workspace, n, must not be negative, but is -1");
}

TEST_F(LaunchTest, ALaunchCanBeCapturedOnItsStream) {
  alignas(workspaceAlignment) std::array<uint8_t, 4> workspace = {1, 1, 1, 1};
  variant().workspaceBytes = addConstant(3);
  variant().zeroWorkspace = true;
  addParameter({.kind = Parameter::Kind::Workspace});
  addTensorMap(0, {.order = {1, 0}, .box = {8, 8}});
  options.stream = sideStream;
  options.workspace = reinterpret_cast<uintptr_t>(workspace.data());
  options.workspaceBytes = workspace.size();

  auto launchAlone = [&](const Device &, const Kernel &kernel) {
    EXPECT_EQ(llvm::cantFail(kernel.getWorkspaceBytes(values, options.grid)),
              3U);
    gpu.calls.clear();
    llvm::Error error = kernel.launch(values, options);
    EXPECT_THAT(gpu.calls,
                ElementsAre("cuCtxPushCurrent", "cuTensorMapEncodeTiled",
                            "cuMemsetD8Async", "cuLaunchKernelEx",
                            "cuCtxPopCurrent"));
    return error;
  };
  ASSERT_EQ(withKernel(launchAlone), "");
  EXPECT_THAT(workspace, ElementsAre(0, 0, 0, 1));
  EXPECT_EQ(gpu.memsets.back().stream, sideStream);
  EXPECT_EQ(gpu.launches.back().getWord(0), options.workspace);
}

TEST_F(LaunchTest, OnlyCodeForTheDeviceIsLoaded) {
  gpu.capabilities = {120};
  EXPECT_EQ(launch(), "kernel 'k' is compiled for sm_90a, which Mock GPU "
                      "(compute capability 12.0) cannot run");
  bundle.modules.push_back(
      {.target = "sm_120a", .computeCapability = 120, .ptx = "other"});
  manifest().variants.push_back({.module = 1, .symbol = "k1"});
  manifest().variants.push_back({.module = 1, .symbol = "k2"});
  ASSERT_EQ(launch(), "");
  EXPECT_EQ(gpu.launches.back().symbol, "k1");
  EXPECT_THAT(gpu.images, ElementsAre("other"));
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(LaunchTest, SharedMemoryLimit) {
  variant().sharedBytes = gpu.maxSharedBytes;
  EXPECT_EQ(launch(), "");
  ++variant().sharedBytes;
  EXPECT_EQ(launch(),
            "kernel 'k' needs 232449 bytes of shared memory, but Mock GPU "
            "(compute capability 9.0) has 232448");
}

TEST_F(LaunchTest, ExtraSharedMemory) {
  variant().sharedBytes = 448;
  variant().extraSharedBytes =
      addStep({.kind = Step::Kind::Scalar, .argument = 2});
  for (unsigned extra : {0, 232000}) {
    values[2].bits = extra;
    ASSERT_EQ(launch(), "");
    EXPECT_EQ(gpu.launches.back().sharedBytes, 448 + extra);
  }
  for (int extra : {-1, 232001}) {
    values[2].bits = extra;
    EXPECT_EQ(
        launch(),
        "the extra shared memory, n, must be from 0 to 232000 bytes, but is " +
            std::to_string(extra) +
            "; the device has 232448, of which the kernel always takes 448");
  }
  manifest().variants.push_back({.symbol = "general"});
  ASSERT_EQ(launch(), "");
  EXPECT_EQ(gpu.launches.back().symbol, "general");
}

TEST_F(LaunchTest, TheOptInIsMadeAtLoadForEveryVariantOfAFunction) {
  variant().extraSharedBytes = addConstant(16);
  manifest().variants.push_back({.symbol = "k0", .sharedBytes = 32});
  manifest().variants.push_back({.symbol = "k1", .sharedBytes = 64});
  auto launchAlone = [&](const Device &, const Kernel &kernel) {
    gpu.calls.clear();
    return kernel.launch(values, options);
  };
  ASSERT_EQ(withKernel(launchAlone), "");
  EXPECT_THAT(gpu.calls, testing::Not(testing::Contains("cuFuncSetAttribute")));
  EXPECT_EQ(gpu.functions["k0"], gpu.maxSharedBytes);
  EXPECT_EQ(gpu.functions["k1"], 64);
}

TEST_F(LaunchTest, ALoadRelaxesTheModeOfCaptureAndRestoresIt) {
  gpu.captureMode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
  ASSERT_EQ(launch(), "");
  EXPECT_EQ(gpu.captureModeAtLoad, CU_STREAM_CAPTURE_MODE_RELAXED);
  EXPECT_EQ(gpu.captureMode, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
}

TEST_F(LaunchTest, ARefusedCubinFallsBackToPtx) {
  ASSERT_EQ(launch(), "");
  gpu.refusesCubins = true;
  gpu.driverVersion = 12080;
  ASSERT_EQ(launch(), "");
  gpu.name = "TileRing simulator";
  ASSERT_EQ(launch(), "");
  EXPECT_THAT(gpu.images, ElementsAre("\177ELF", "the ptx", "the ptx"));
  EXPECT_THAT(
      notices,
      ElementsAre(
          "the driver, which is for CUDA 12.8, refused the cubin from ptxas "
          "13.3.73, so it is given the PTX: cuModuleLoadData failed with "
          "MOCK_ERROR: as planned"));
  gpu.refusesPtx = true;
  EXPECT_EQ(launch(), "cannot load the PTX for sm_90a: cuModuleLoadData failed "
                      "with MOCK_ERROR: as planned");
}

TEST_F(LaunchTest, FaultsAreToldFromRefusals) {
  auto check = [](CUresult result) {
    return checkDriverCall(MockGpu::getDriver(), "cuX", result);
  };
  llvm::Error fault = check(CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_TRUE(fault.isA<KernelFault>());
  EXPECT_EQ(message(std::move(fault)),
            "the kernel faulted with MOCK_ERROR: as planned");
  llvm::Error refusal = check(CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_FALSE(refusal.isA<KernelFault>());
  EXPECT_EQ(message(std::move(refusal)),
            "cuX failed with MOCK_ERROR: as planned");
  EXPECT_EQ(message(check(static_cast<CUresult>(1000))),
            "cuX failed with error 1000");
}

TEST_F(LaunchTest, EachDriverCallFailsInTurn) {
  variant().sharedBytes = 1024;
  variant().workspaceBytes = addConstant(4);
  variant().zeroWorkspace = true;
  addTensorMap(1, {.order = {1, 0}, .box = {8, 8}});
  values[1].sizes[0] = 0;
  addArray("images", 3);
  addTensorMap(3, {.order = {2, 1, 0},
                   .box = {8, 8},
                   .lowerCorner = {0},
                   .upperCorner = {0}});
  auto useEverything = [&](const Device &device,
                           const Kernel &kernel) -> llvm::Error {
    std::array<uint8_t, 4> bytes{};
    auto buffer = DeviceBuffer::allocate(device, bytes.size());
    if (!buffer)
      return buffer.takeError();
    options.workspace = buffer->getAddress();
    options.workspaceBytes = bytes.size();
    if (llvm::Error error = buffer->write(bytes))
      return error;
    if (llvm::Error error = kernel.launch(values, options))
      return error;
    if (llvm::Error error = device.synchronize(nullptr))
      return error;
    return buffer->read(bytes);
  };
  auto countHeld = [&] {
    return gpu.allocations.size() + gpu.modules + gpu.retainedContexts +
           gpu.pushedContexts;
  };

  ASSERT_EQ(withKernel(useEverything), "");
  ASSERT_EQ(countHeld(), 0U);
  const std::vector<std::string> calls = gpu.calls;
  // All but the two functions that describe errors.
  EXPECT_EQ(std::set(calls.begin(), calls.end()).size(),
            (sizeof(DriverTable) / sizeof(void *)) - 2);

  for (auto [position, name] : llvm::enumerate(calls)) {
    SCOPED_TRACE(name + " at " + std::to_string(position));
    gpu = MockGpu{.failingCall = position};
    notices.clear();
    if (std::string error = withKernel(useEverything); !error.empty())
      notices.push_back(error);
    EXPECT_THAT(notices,
                ElementsAre(HasSubstr(name + " failed with MOCK_ERROR")));

    // Only what could not be released stays behind.
    auto isRelease = [&](size_t at) {
      return llvm::is_contained<llvm::StringRef>({"cuMemFree", "cuModuleUnload",
                                                  "cuCtxPopCurrent",
                                                  "cuDevicePrimaryCtxRelease"},
                                                 calls[at]);
    };
    bool blocksRelease = isRelease(position) || (name == "cuCtxPushCurrent" &&
                                                 isRelease(position + 1));
    EXPECT_EQ(countHeld(), blocksRelease ? 1U : 0U);
  }
}
