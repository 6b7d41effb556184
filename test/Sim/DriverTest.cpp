//===- DriverTest.cpp - The rules of the simulator's driver ---------------===//

#include "tilering/Sim/Simulator.h"

#include <gmock/gmock.h>

#include <array>
#include <string>
#include <thread>

using namespace tilering;
using testing::HasSubstr;

static std::string makePTX(const std::string &body,
                           const std::string &bounds = "",
                           const std::string &target = "sm_90a") {
  return ".version 8.7\n.target " + target +
         "\n.address_size 64\n.visible .entry k(.param .b64 p) " + bounds +
         "\n{ .reg .b32 %r<4>; .reg .b64 %d<2>; ld.param.b64 %d0, [p];\n" +
         body + "\n}";
}

namespace {

/// The arguments of a legal `cuTensorMapEncodeTiled`.
struct MapArguments {
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
  unsigned rank = 3;
  uintptr_t address = 0x1000;
  std::array<uint64_t, 3> sizes = {128, 8, 2};
  std::array<uint64_t, 2> strides = {256, 2048};
  std::array<uint32_t, 3> box = {64, 8, 1};
  std::array<uint32_t, 3> elementStrides = {1, 1, 1};
  CUtensorMapInterleave interleave = CU_TENSOR_MAP_INTERLEAVE_NONE;
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_128B;
  CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
};

/// The arguments of a legal `cuTensorMapEncodeIm2col`.
struct Im2colArguments {
  unsigned rank = 4;
  std::array<int, 3> lowerCorner = {};
  std::array<int, 3> upperCorner = {};
  unsigned channels = 64;
  unsigned pixels = 1024;
  std::array<uint32_t, 5> elementStrides = {1, 8, 1, 1, 1};
};

class DriverTest : public testing::Test {
protected:
  void SetUp() override { open(); }
  void TearDown() override { close(); }

  void open() {
    ASSERT_EQ(driver.cuInit(0), CUDA_SUCCESS);
    ASSERT_EQ(driver.cuDevicePrimaryCtxRetain(&context, 0), CUDA_SUCCESS);
    ASSERT_EQ(driver.cuCtxPushCurrent(context), CUDA_SUCCESS);
    ASSERT_EQ(driver.cuMemAlloc(&buffer, 256), CUDA_SUCCESS);
  }

  void close() {
    ASSERT_EQ(driver.cuCtxPopCurrent(nullptr), CUDA_SUCCESS);
    ASSERT_EQ(driver.cuDevicePrimaryCtxRelease(0), CUDA_SUCCESS);
  }

  /// Returns `NAME: report`.
  std::string describe(CUresult result) const {
    const char *name = nullptr;
    const char *report = nullptr;
    EXPECT_EQ(driver.cuGetErrorName(result, &name), CUDA_SUCCESS);
    EXPECT_EQ(driver.cuGetErrorString(result, &report), CUDA_SUCCESS);
    return std::string(name) + ": " + report;
  }

  CUresult load(const std::string &ptx) {
    CUresult result = driver.cuModuleLoadData(&module, ptx.c_str());
    return result ? result : driver.cuModuleGetFunction(&function, module, "k");
  }

  CUresult launch() {
    void *argument = &buffer;
    return driver.cuLaunchKernelEx(&config, function, &argument, nullptr);
  }

  CUresult allowSharedBytes(int bytes) const {
    return driver.cuFuncSetAttribute(
        function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
  }

  CUresult encode(const MapArguments &map, CUtensorMap *encoded) const {
    return driver.cuTensorMapEncodeTiled(
        encoded, map.type, map.rank, reinterpret_cast<void *>(map.address),
        map.sizes.data(), map.strides.data(), map.box.data(),
        map.elementStrides.data(), map.interleave, map.swizzle,
        CU_TENSOR_MAP_L2_PROMOTION_NONE, map.fill);
  }

  /// The tensor has 128 channels, and 8 positions along every other dimension.
  CUresult encodeIm2col(const Im2colArguments &map) const {
    std::array<uint64_t, 5> sizes = {128, 8, 8, 8, 8};
    std::array<uint64_t, 4> strides = {1 << 8, 1 << 11, 1 << 14, 1 << 17};
    CUtensorMap encoded;
    return driver.cuTensorMapEncodeIm2col(
        &encoded, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, map.rank,
        reinterpret_cast<void *>(buffer), sizes.data(), strides.data(),
        map.lowerCorner.data(), map.upperCorner.data(), map.channels,
        map.pixels, map.elementStrides.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
        CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  }

  const DriverTable &driver = sim::getDriver({});
  CUcontext context = nullptr;
  CUdeviceptr buffer = 0;
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  CUlaunchConfig config = {1, 1, 1, 1, 1, 1};
};

TEST_F(DriverTest, DescribesTheDevice) {
  std::array<char, 64> name = {};
  EXPECT_EQ(driver.cuDeviceGetName(name.data(), name.size(), 0), CUDA_SUCCESS);
  EXPECT_STREQ(name.data(), "TileRing simulator");
  int value = 0;
  EXPECT_EQ(driver.cuDriverGetVersion(&value), CUDA_SUCCESS);
  EXPECT_GT(value, 13010);
  EXPECT_EQ(driver.cuDeviceGet(&value, 1), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_EQ(driver.cuDeviceGetCount(nullptr), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(DriverTest, AContextIsCurrentInOneThread) {
  std::thread([&] {
    CUdeviceptr address = 0;
    CUtensorMap map;
    EXPECT_EQ(driver.cuMemAlloc(&address, 4), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_EQ(encode({}, &map), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_EQ(driver.cuCtxPopCurrent(nullptr), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_EQ(driver.cuCtxPushCurrent(nullptr), CUDA_ERROR_INVALID_CONTEXT);
  }).join();
}

TEST_F(DriverTest, ChecksMemoryCalls) {
  std::array<uint8_t, 4> bytes = {};
  EXPECT_EQ(driver.cuMemsetD8Async(buffer + 254, 9, 2, nullptr), CUDA_SUCCESS);
  EXPECT_EQ(driver.cuMemcpyDtoH(bytes.data(), buffer + 252, 4), CUDA_SUCCESS);
  EXPECT_THAT(bytes, testing::ElementsAre(0xFF, 0x7F, 9, 9));
  EXPECT_THAT(describe(driver.cuMemcpyHtoD(buffer + 253, bytes.data(), 4)),
              HasSubstr("offset 253 in an allocation of 256 bytes"));

  CUdeviceptr other = 0;
  EXPECT_EQ(driver.cuMemAlloc(&other, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(driver.cuMemAlloc(&other, SIZE_MAX), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(driver.cuMemFree(buffer + 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(driver.cuMemFree(buffer), CUDA_SUCCESS);
  EXPECT_EQ(driver.cuMemFree(buffer), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(DriverTest, LoadsOnlyPTXThatFitsTheDevice) {
  EXPECT_EQ(load("\177ELF"), CUDA_ERROR_NO_BINARY_FOR_GPU);
  EXPECT_EQ(load(".version 9.9 .target sm_90 .address_size 64"),
            CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  EXPECT_EQ(load(makePTX("", "", "sm_80")), CUDA_SUCCESS);
  EXPECT_EQ(load(makePTX("", "", "sm_120")), CUDA_ERROR_INVALID_PTX);
  sim::getDriver({.computeCapability = 120});
  EXPECT_EQ(load(makePTX("", "", "sm_90")), CUDA_SUCCESS);
  EXPECT_EQ(load(makePTX("", "", "sm_100f")), CUDA_ERROR_INVALID_PTX);
  EXPECT_THAT(describe(load(makePTX(""))),
              HasSubstr("sm_90a does not run on compute capability 12.0"));
}

TEST_F(DriverTest, RefusesWhatItDoesNotUnderstand) {
  for (auto [body, report] : std::to_array<std::array<const char *, 2>>({
           {"frob.b32 %r0;", "unknown instruction 'frob.b32'"},
           {"add.fast.s32 %r0, 1, 2;", "unknown modifier '.fast'"},
           {"add.b32 %r0, 1, 2;", "expected a type among .u16, .u32"},
           {"add.s32 %r0, 1;", "too few operands"},
           {"add.s32 %r0, 1, 2, 3;", "too many operands"},
           {"add.s32 %r4, 1, 2;", "unknown name '%r4'"},
           {"add.s64 %r0, 1, 2;", "'%r0' is .b32, but is used as .s64"},
           {"add.f32 %r0, 1, 2;", "a literal is not of type .f32"},
           {"mov.u32 %tid.x, 1;", "'%tid' cannot be written"},
           {"mov.b64 %d0, {1, 2, 3};", "the vector does not add up to .b64"},
           {"ld.v2.b32 {%r0}, [%d0];", "expected a vector of 2, but found 1"},
           {"ld.b32 %r0, %d0;", "expected an address"},
           {"cvt.f16.f32 %r0, %r1;", "expected a rounding mode"},
           {"{ inner: } bra inner;", "unknown label 'inner'"},
           {"twice: twice:", "'twice' is declared twice"},
           {"call f;", "unknown function 'f'"},
           {"p: .callprototype _ ();",
            "the simulator does not model indirect calls"},
           {"mov.b32 %r0, 99999999999999999999;", "expected a number"},
           {"/* open", "'/*' is never closed"},
           {"mov.b32 %r0, \xC3\xA9;", "unexpected byte 0xC3"},
           {"mbarrier.init.shared::cluster.b64 [%r0], 1;",
            "the state space cannot be .shared::cluster"},
           {"mapa.u32 %r0, %r1, 0;", "expected a type among .u64"},
           {"cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes"
            ".multicast::cluster [%r0], [%d0], 16, [%r1], 1;",
            "a multicast must go from .global to .shared::cluster"},
           {"cp.reduce.async.bulk.shared::cluster.shared::cta"
            ".mbarrier::complete_tx::bytes.add.f32 [%r0], [%r1], 16, [%r2];",
            "expected an operation on .f32 in shared memory"},
           {"cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f16 [%d0], "
            "[%r0], 16;",
            "expected .noftz"},
           {"cp.async.bulk.prefetch.tensor.2d.L2.global.im2col [%d0, {0, 0}];",
            "the im2col mode needs a rank of 3 or more"},
           {"cp.async.bulk.prefetch.tensor.2d.L2.global.tile::gather4;",
            "the simulator models only the .tile and .im2col modes"},
           {"setmaxnreg.inc.sync.aligned.u32 100;", "expected a multiple of 8"},
           {"wgmma.mma_async.sync.aligned.m64n12k16.f32.f16.f16 %r0;",
            "the shape and the types do not go together"},
       }))
    EXPECT_THAT(describe(load(makePTX(body))),
                HasSubstr(std::string("INVALID_PTX: PTX line 6: ") + report));
  EXPECT_THAT(describe(load(makePTX("wgmma.fence.sync.aligned;", "", "sm_90"))),
              HasSubstr("expected the target sm_90a"));
}

TEST_F(DriverTest, RefusesPTXPastItsLimits) {
  EXPECT_THAT(describe(load(makePTX(std::string(100000, '{')))),
              HasSubstr("braces nest deeper than the limit of 256"));
  EXPECT_THAT(describe(load(makePTX(std::string(16 << 20, ' ')))),
              HasSubstr("but the limit is 16777216"));
  EXPECT_THAT(
      describe(load(makePTX(".shared .b8 s[49153]; mov.u32 %r0, s;"))),
      HasSubstr("49153 bytes of static shared memory, but the limit is 49152"));
}

TEST_F(DriverTest, RefusesEveryTruncationOfAKernel) {
  std::string ptx = makePTX("l: @!%p ld.v2.b32 {%r0, %r1}, [%d0+-8]; /* */");
  for (size_t size = ptx.find(".entry"); size < ptx.size(); ++size)
    EXPECT_EQ(load(ptx.substr(0, size)), CUDA_ERROR_INVALID_PTX) << size;
}

TEST_F(DriverTest, HandlesDieWithTheirModule) {
  ASSERT_EQ(load(makePTX("")), CUDA_SUCCESS);
  CUfunction other = nullptr;
  EXPECT_EQ(driver.cuModuleGetFunction(&other, module, "absent"),
            CUDA_ERROR_NOT_FOUND);
  EXPECT_EQ(driver.cuModuleUnload(module), CUDA_SUCCESS);
  EXPECT_EQ(launch(), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(driver.cuModuleUnload(module), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(DriverTest, LargeSharedMemoryNeedsTheOptIn) {
  ASSERT_EQ(load(makePTX(".shared .b8 s[16]; mov.u32 %r0, s;")), CUDA_SUCCESS);
  config.sharedMemBytes = 49152 - 16;
  EXPECT_EQ(launch(), CUDA_SUCCESS);
  config.sharedMemBytes = 49152;
  EXPECT_THAT(describe(launch()), HasSubstr("only 49136 are allowed"));
  EXPECT_EQ(allowSharedBytes(49152), CUDA_SUCCESS);
  EXPECT_EQ(launch(), CUDA_SUCCESS);

  EXPECT_EQ(allowSharedBytes(232448 - 16), CUDA_SUCCESS);
  EXPECT_EQ(allowSharedBytes(232448 - 15), CUDA_ERROR_INVALID_VALUE);
  sim::getDriver({.computeCapability = 120});
  EXPECT_EQ(allowSharedBytes(101376 - 16), CUDA_SUCCESS);
  EXPECT_EQ(allowSharedBytes(101376 - 15), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(DriverTest, ChecksTheShapeOfALaunch) {
  ASSERT_EQ(load(makePTX("", ".reqntid 32, 2")), CUDA_SUCCESS);
  config.blockDimX = 64;
  EXPECT_THAT(describe(launch()), HasSubstr("(32, 2, 1) by .reqntid"));
  ASSERT_EQ(load(makePTX("", ".maxntid 32")), CUDA_SUCCESS);
  EXPECT_THAT(describe(launch()), HasSubstr("may have 32 threads, but has 64"));

  ASSERT_EQ(load(makePTX("")), CUDA_SUCCESS);
  config.blockDimY = 17;
  EXPECT_THAT(describe(launch()), HasSubstr("may have 1024 threads"));
  config = {1, 65536, 1, 1, 1, 1};
  EXPECT_THAT(describe(launch()), HasSubstr("but is (1, 65536, 1)"));
  config = {0, 1, 1, 1, 1, 1};
  EXPECT_THAT(describe(launch()), HasSubstr("but is (0, 1, 1)"));
  config.gridDimX = 1;
  EXPECT_THAT(
      describe(driver.cuLaunchKernelEx(&config, function, nullptr, nullptr)),
      HasSubstr("argument 0 is missing"));
}

TEST_F(DriverTest, RefusesBadCallsAndInitializers) {
  std::string function = ".func f(.param .b32 x) { ret; }";
  for (const auto &[declarations, body, report] :
       std::vector<std::array<std::string, 3>>{
           {function, "call f;", "arguments of [4] bytes, but found []"},
           {function, "call f, (%d0);", "of [4] bytes, but found [8]"},
           {function, "call (%r0), f, (1);", "results of [] bytes"},
           {function, "call f, (p);", "or the parameter of a call"},
           {function + function, "", "'f' is defined twice"},
           {".func g() { frob; }", "call g;", "unknown instruction 'frob'"},
           {".extern .func free(.param .b64 x);", "call free, (%d0);",
            "'free' has no body"},
           {".extern .func vprintf();", "call vprintf;",
            "results of [4] bytes"},
           {".global .u64 x = y;", "", "'y' is not a .global or .const"},
           {".global .u32 x = x;", "", "an address is not of type .u32"},
           {".global .u8 x = 0xF0(x);", "", "a mask must select one byte"},
           {".global .u8 x[1][1] = {{1, 2}};", "", "longer than its variable"},
           {".global .u8 x[][0] = {{1}};", "", "longer than its variable"},
           {".global .u8 x[][999999999] = {{1}, {1}};", "", "limit of 1 GiB"},
           {"", ".loc 1 2;", "expected an integer"},
       }) {
    std::string ptx = makePTX(body);
    ptx.insert(ptx.find(".visible"), declarations);
    EXPECT_THAT(describe(load(ptx)), HasSubstr(report));
  }
}

TEST_F(DriverTest, ChecksClusters) {
  CUlaunchAttribute cluster = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  auto launchWith = [&](const std::string &bounds, std::optional<unsigned> x) {
    EXPECT_EQ(load(makePTX("", bounds)), CUDA_SUCCESS);
    cluster.value.clusterDim = {x.value_or(0), 1, 1};
    config = {36, 1, 1, 1, 1, 1, 0, nullptr, &cluster, x ? 1U : 0U};
    return describe(launch());
  };
  std::string success = "CUDA_SUCCESS: CUDA_SUCCESS";
  EXPECT_EQ(launchWith("", 6), success);
  EXPECT_EQ(launchWith("", 8),
            "CUDA_ERROR_INVALID_CLUSTER_SIZE: the grid must be whole clusters "
            "of (8, 1, 1), but is (36, 1, 1)");
  EXPECT_THAT(launchWith("", 9), HasSubstr("must have 1 to 8 blocks"));
  EXPECT_THAT(launchWith("", 0), HasSubstr("must have 1 to 8 blocks"));
  EXPECT_THAT(launchWith(".maxclusterrank 2", 3), HasSubstr("1 to 2 blocks"));
  EXPECT_EQ(launchWith(".reqnctapercluster 2", {}), success);
  EXPECT_THAT(launchWith(".reqnctapercluster 5", {}), HasSubstr("whole"));
  EXPECT_THAT(launchWith(".reqnctapercluster 2", 3),
              HasSubstr("must be (2, 1, 1) by .reqnctapercluster"));
  EXPECT_EQ(launchWith(".explicitcluster", 1), success);
  EXPECT_THAT(launchWith(".explicitcluster", {}), HasSubstr("must give"));
}

TEST_F(DriverTest, BlocksKnowTheirPlaceInACluster) {
  // The last block has the last word.
  ASSERT_EQ(load(makePTX(
                "mov.u32 %r0, %clusterid.x; mov.u32 %r1, %nclusterid.x;"
                "mov.u32 %r2, %cluster_ctaid.y; mov.u32 %r3, %cluster_ctarank;"
                "st.relaxed.gpu.global.v4.u32 [%d0], {%r0, %r1, %r2, %r3};",
                ".reqnctapercluster 2, 3")),
            CUDA_SUCCESS);
  config = {8, 6, 1, 1, 1, 1};
  ASSERT_EQ(launch(), CUDA_SUCCESS);
  std::array<uint32_t, 4> words = {};
  ASSERT_EQ(driver.cuMemcpyDtoH(words.data(), buffer, 16), CUDA_SUCCESS);
  EXPECT_THAT(words, testing::ElementsAre(3, 4, 2, 5));
}

TEST_F(DriverTest, OnlyMemoryInUseCounts) {
  constexpr uint64_t size = uint64_t{32} << 30;
  CUdeviceptr huge = 0;
  EXPECT_EQ(driver.cuMemAlloc(&huge, size + 1), CUDA_ERROR_OUT_OF_MEMORY);
  ASSERT_EQ(driver.cuMemAlloc(&huge, size), CUDA_SUCCESS);
  EXPECT_THAT(describe(driver.cuMemsetD8Async(huge, 0, size, nullptr)),
              HasSubstr("CUDA_ERROR_OUT_OF_MEMORY: at most 4294967296 bytes"));
  buffer = huge + size - 4;
  ASSERT_EQ(load(makePTX("st.global.u8 [%d0], 9;")), CUDA_SUCCESS);
  ASSERT_EQ(launch(), CUDA_SUCCESS);
  std::array<uint8_t, 4> bytes = {};
  ASSERT_EQ(driver.cuMemcpyDtoH(bytes.data(), buffer, 4), CUDA_SUCCESS);
  EXPECT_THAT(bytes, testing::ElementsAre(9, 0x7F, 0xFF, 0x7F));
}

TEST_F(DriverTest, EveryThreadOfEveryBlockRuns) {
  ASSERT_EQ(load(makePTX("mov.u32 %r0, %ctaid.z; mov.u32 %r1, %tid.y;"
                         "mov.u32 %r2, %tid.z; mad.lo.s32 %r0, %r0, 100, %r1;"
                         "mad.lo.s32 %r0, %r2, 10, %r0;"
                         "red.global.add.u32 [%d0], %r0;")),
            CUDA_SUCCESS);
  config = {1, 2, 3, 7, 3, 2};
  ASSERT_EQ(driver.cuMemsetD8Async(buffer, 0, 4, nullptr), CUDA_SUCCESS);
  ASSERT_EQ(launch(), CUDA_SUCCESS);
  uint32_t sum = 0;
  ASSERT_EQ(driver.cuMemcpyDtoH(&sum, buffer, 4), CUDA_SUCCESS);
  EXPECT_EQ(sum, 6U * 42 * (100 + 1 + 5));
}

TEST_F(DriverTest, AFaultSpoilsTheContextUntilItIsReleased) {
  for (auto [body, fault] : std::to_array<std::pair<const char *, CUresult>>({
           {"st.b32 [%d0+256], 0;", CUDA_ERROR_ILLEGAL_ADDRESS},
           {"st.b32 [%d0+2], 0;", CUDA_ERROR_MISALIGNED_ADDRESS},
           {"bar.warp.sync 2;", CUDA_ERROR_ILLEGAL_INSTRUCTION},
           {"trap;", CUDA_ERROR_LAUNCH_FAILED},
           {"bar.sync 0, 64;", CUDA_ERROR_LAUNCH_TIMEOUT},
       })) {
    ASSERT_EQ(load(makePTX(body)), CUDA_SUCCESS);
    EXPECT_EQ(launch(), CUDA_SUCCESS);
    EXPECT_EQ(driver.cuStreamSynchronize(nullptr), fault);
    EXPECT_THAT(describe(fault), HasSubstr("PTX line 6"));
    EXPECT_EQ(driver.cuMemFree(buffer), fault);
    close();
    open();
  }
}

TEST_F(DriverTest, ChecksEachRuleOfATensorMap) {
  std::array<CUtensorMap, 2> encoded = {};
  EXPECT_EQ(encode({}, encoded.data()), CUDA_SUCCESS);
  auto *misaligned = reinterpret_cast<CUtensorMap *>(&encoded[0].opaque[4]);
  EXPECT_THAT(describe(encode({}, misaligned)), HasSubstr("must be aligned"));

  constexpr auto padded4 = CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B;
  for (auto [map, report] :
       std::to_array<std::pair<MapArguments, const char *>>({
           {{.rank = 0}, "the rank must be 1 to 5"},
           {{.rank = 6}, "the rank must be 1 to 5"},
           {{.address = 0}, "nonzero multiple of 16"},
           {{.address = 0x1008}, "nonzero multiple of 16"},
           {{.sizes = {128, 0, 2}}, "size of dimension 1 must be 1 to 2^32"},
           {{.sizes = {(1ULL << 32) + 1, 8, 2}}, "size of dimension 0"},
           {{.strides = {264, 2048}}, "stride of dimension 1 must be"},
           {{.strides = {256, 1ULL << 40}}, "stride of dimension 2 must be"},
           {{.box = {64, 257, 1}}, "box of dimension 1 must be 1 to 256"},
           {{.box = {64, 8, 0}}, "box of dimension 2 must be 1 to 256"},
           {{.box = {12, 8, 1}}, "multiple of 16 bytes, but is 24"},
           {{.box = {72, 8, 1}}, "swizzle's 128 bytes, but is 144"},
           {{.elementStrides = {1, 9, 1}}, "must be 1 to 8, but is 9"},
           {{.elementStrides = {0, 1, 1}}, "must be 1 to 8, but is 0"},
           {{.rank = 2, .interleave = CU_TENSOR_MAP_INTERLEAVE_16B},
            "needs a rank of 3 or more"},
           {{.interleave = CU_TENSOR_MAP_INTERLEAVE_32B},
            "needs the 32-byte swizzle"},
           {{.type = CU_TENSOR_MAP_DATA_TYPE_UINT16,
             .fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA},
            "NaN fill needs a floating-point type"},
           {{.type = CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, .sizes = {7, 8, 2}},
            "must be even"},
           {{.type = padded4}, "an inner box of 128"},
           {{.type = padded4, .address = 0x1010}, "multiple of 32"},
           {{.type = padded4,
             .box = {128, 8, 1},
             .swizzle = CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B},
            "cannot use swizzle mode 6"},
       }))
    EXPECT_THAT(describe(encode(map, encoded.data())), HasSubstr(report));
}

TEST_F(DriverTest, ChecksEachRuleOfAnIm2colMap) {
  EXPECT_EQ(encodeIm2col({3, {-32768}, {32767}}), CUDA_SUCCESS);
  EXPECT_EQ(encodeIm2col({4, {-128, 3}, {127, -4}}), CUDA_SUCCESS);
  EXPECT_EQ(encodeIm2col({5, {0, 0, -16}, {0, 0, 15}}), CUDA_SUCCESS);
  for (auto [map, report] :
       std::to_array<std::pair<Im2colArguments, const char *>>({
           {{.rank = 0}, "the rank must be 3 to 5"},
           {{.rank = 2}, "the rank must be 3 to 5"},
           {{.rank = 6}, "the rank must be 3 to 5"},
           {{3, {-32769}}, "-32768 to 32767 at rank 3, but one is -32769"},
           {{4, {}, {0, 128}}, "dimension 2 must be -128 to 127"},
           {{5, {0, 0, -17}}, "dimension 3 must be -16 to 15"},
           {{4, {0, 4}, {0, -4}}, "enclose a pixel, but lie at 4 and 3"},
           {{.channels = 0}, "channels per pixel must be 1 to 256"},
           {{.channels = 264}, "channels per pixel must be 1 to 256"},
           {{.channels = 12}, "multiple of 16 bytes, but is 24"},
           {{.channels = 72}, "swizzle's 128 bytes, but is 144"},
           {{.pixels = 0}, "pixels per column must be 1 to 1024"},
           {{.pixels = 1025}, "pixels per column must be 1 to 1024"},
           {{.elementStrides = {1, 1, 9, 1}}, "must be 1 to 8, but is 9"},
       }))
    EXPECT_THAT(describe(encodeIm2col(map)), HasSubstr(report));
}

TEST_F(DriverTest, TheBitThatRuntimesClearMeansNothing) {
  // The kernel stores garbage, and does not wait.
  sim::getDriver({.sanitizes = false});
  ASSERT_EQ(load(makePTX(".shared .align 1024 .b8 s[1024];"
                         "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group"
                         " [%d0, {0, 0, 0}], [s];")),
            CUDA_SUCCESS);
  CUdeviceptr tensor = 0;
  ASSERT_EQ(driver.cuMemAlloc(&tensor, 4096), CUDA_SUCCESS);
  CUtensorMap map;
  ASSERT_EQ(encode({.address = tensor}, &map), CUDA_SUCCESS);
  auto runWithFlippedBit = [&](unsigned word) {
    map.opaque[word] ^= 1 << 21;
    EXPECT_EQ(driver.cuMemcpyHtoD(buffer, &map, sizeof(map)), CUDA_SUCCESS);
    EXPECT_EQ(launch(), CUDA_SUCCESS);
    return driver.cuStreamSynchronize(nullptr);
  };
  EXPECT_EQ(runWithFlippedBit(1), CUDA_SUCCESS);
  EXPECT_EQ(runWithFlippedBit(2), CUDA_ERROR_ILLEGAL_INSTRUCTION);
}

} // namespace
