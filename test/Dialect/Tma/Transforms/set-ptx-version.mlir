// RUN: tile-opt %s --convert-tma-to-nvvm --tma-set-ptx-version --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

// CHECK: @chips [#nvvm.target<chip = "sm_90", features = "+ptx78">,
// CHECK-SAME: "sm_90a", features = "+ptx80">,
// CHECK-SAME: "sm_100a", features = "+ptx86">,
// CHECK-SAME: "sm_120a", features = "+ptx87">,
// CHECK-SAME: #nvvm.target<chip = "sm_80">]
gpu.module @chips [#nvvm.target<chip = "sm_90">, #nvvm.target<chip = "sm_90a">,
                   #nvvm.target<chip = "sm_100a">, #nvvm.target<chip = "sm_120a">,
                   #nvvm.target<chip = "sm_80">] {
}

// CHECK: @no_target {
gpu.module @no_target {
}

// CHECK: @settings_stay [#nvvm.target<O = 1, chip = "sm_90a", features = "+ptx80,+other", flags = {fast}>,
// CHECK-SAME: features = "+ptx88">]
gpu.module @settings_stay [#nvvm.target<O = 1, chip = "sm_90a", features = "+other", flags = {fast}>,
                           #nvvm.target<chip = "sm_90a", features = "+ptx88">] {
}

!map = !tma.map<32xf32 order [0]>
!view = !tma.view<32xf32 order [0]>

// CHECK: @cta_local {{.+}} "+ptx86">, {{.+}} "+ptx87">]
gpu.module @cta_local [#nvvm.target<chip = "sm_90a">, #nvvm.target<chip = "sm_120a">] {
  func.func @load(%map: !map, %i: i32, %view: !view, %full: !tma.mbarrier) {
    tma.load %map[%i] to %view signal %full : !map
    return
  }
}

// CHECK: @plain_cta_local {{.+}} "+ptx86">]
gpu.module @plain_cta_local [#nvvm.target<chip = "sm_90">] {
  func.func @load(%X: !llvm.ptr, %n: index, %table: !tma.ptr<f32>, %full: !tma.mbarrier) {
    tma.bulk_load %X to %table count %n signal %full : !llvm.ptr to !tma.ptr<f32>, !tma.mbarrier
    return
  }
}

// CHECK: @multicast {{.+}} "+ptx80">]
gpu.module @multicast [#nvvm.target<chip = "sm_90">] {
  func.func @load(%map: !map, %i: i32, %view: !view, %full: !tma.mbarrier, %mask: i16) {
    tma.load %map[%i] to %view signal %full multicast %mask : !map
    return
  }
}

// CHECK: @cluster {{.+}} "+ptx78">]
gpu.module @cluster [#nvvm.target<chip = "sm_90">] {
  func.func @sync() {
    tma.sync cluster
    return
  }
}

// CHECK: @most_parameters {{.+}} "+ptx80">]
gpu.module @most_parameters [#nvvm.target<chip = "sm_90a">] {
  llvm.func @kernel(%flag: i8, %bytes: !llvm.ptr {llvm.align = 64, llvm.byval = !llvm.array<4288 x i8>})
      attributes {nvvm.kernel} {
    llvm.return
  }
}

// CHECK: @more_parameters {{.+}} "+ptx81">]
gpu.module @more_parameters [#nvvm.target<chip = "sm_90a">] {
  llvm.func @kernel(%flag: i8, %bytes: !llvm.ptr {llvm.align = 64, llvm.byval = !llvm.array<4289 x i8>})
      attributes {nvvm.kernel} {
    llvm.return
  }
}

// CHECK: @vector_parameters {{.+}} "+ptx81">]
gpu.module @vector_parameters [#nvvm.target<chip = "sm_90a">] {
  llvm.func @kernel(%rows: !llvm.ptr {llvm.byval = !llvm.array<300 x vector<4xf32>>})
      attributes {nvvm.kernel} {
    llvm.return
  }
}

// -----

// expected-error @below {{sm_120a needs PTX 8.7, but 8.6 is asked for}}
gpu.module @chip [#nvvm.target<chip = "sm_120a", features = "+ptx86">] {
}

// -----

// expected-error @below {{PTX 8.9 is not a version that LLVM can write}}
gpu.module @unknown [#nvvm.target<chip = "sm_90a", features = "+ptx89">] {
}

// -----

gpu.module @too_old [#nvvm.target<chip = "sm_90a", features = "+ptx85">] {
  func.func @load(%X: !llvm.ptr, %n: index, %table: !tma.ptr<f32>, %full: !tma.mbarrier) {
    // expected-error @below {{the CTA-local form of a copy needs PTX 8.6, but 8.5 is asked for}}
    tma.bulk_load %X to %table count %n signal %full : !llvm.ptr to !tma.ptr<f32>, !tma.mbarrier
    return
  }
}

// -----

gpu.module @fp8 [#nvvm.target<chip = "sm_90a", features = "+ptx83">] {
  llvm.func @product() {
    // expected-error @below {{'mma.sync' on fp8 needs PTX 8.4, but 8.3 is asked for}}
    llvm.call_intrinsic "llvm.nvvm.mma.m16n8k32.row.col.f32.e4m3.e4m3.f32"() : () -> ()
    llvm.return
  }
}

// -----

gpu.module @ampere [#nvvm.target<chip = "sm_80", verifyTarget = false>] {
  func.func @store_wait() {
    // expected-error @below {{a bulk copy needs sm_90 or a later chip, but the target is sm_80}}
    tma.store_wait
    return
  }
}

// -----

gpu.module @ampere [#nvvm.target<chip = "sm_80", verifyTarget = false>] {
  func.func @prefetch(%X: !llvm.ptr, %n: index) {
    // expected-error @below {{a bulk prefetch needs sm_90 or a later chip, but the target is sm_80}}
    tma.bulk_prefetch %X bytes %n : !llvm.ptr
    return
  }
}

// -----

gpu.module @ampere [#nvvm.target<chip = "sm_80", verifyTarget = false>] {
  func.func @map(%map: !tma.map<32xf32 order [0]>) {
    // expected-error @below {{a tensor map needs sm_90 or a later chip, but the target is sm_80}}
    tma.prefetch_map %map : !tma.map<32xf32 order [0]>
    return
  }
}

// -----

gpu.module @ampere [#nvvm.target<chip = "sm_80", verifyTarget = false>] {
  func.func @expect(%full: !tma.mbarrier) {
    // expected-error @below {{this use of an mbarrier needs sm_90 or a later chip, but the target is sm_80}}
    tma.expect %full bytes 16
    return
  }
}

// -----

gpu.module @ampere [#nvvm.target<chip = "sm_80", verifyTarget = false>] {
  func.func @cluster() {
    // expected-error @below {{a cluster needs sm_90 or a later chip, but the target is sm_80}}
    tma.cluster_arrive
    return
  }
}

// -----

gpu.module @ampere [#nvvm.target<chip = "sm_80", verifyTarget = false>] {
  func.func @election() {
    // expected-error @below {{an election needs sm_90 or a later chip, but the target is sm_80}}
    tma.elect warp {
    }
    return
  }
}

// -----

gpu.module @ampere [#nvvm.target<chip = "sm_80", verifyTarget = false>] {
  func.func @fence() {
    // expected-error @below {{a proxy fence needs sm_90 or a later chip, but the target is sm_80}}
    tma.proxy_fence
    return
  }
}
