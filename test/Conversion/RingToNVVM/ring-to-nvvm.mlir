// RUN: tile-opt %s --convert-ring-to-nvvm --split-input-file --verify-diagnostics \
// RUN:   --allow-unregistered-dialect | FileCheck %s

// Each of 512 threads starts with 128 registers.
// CHECK-LABEL: @three_roles
tile.kernel @three_roles(%n: index) attributes {target = "sm_90a", warps = 16} {
  ring.specialize {
    // CHECK: %[[WARP:.+]] = nvvm.shfl.sync
    // CHECK: %[[FOUR:.+]] = arith.constant 4 : i32
    // CHECK-NEXT: %[[IS_LOAD:.+]] = arith.cmpi ult, %[[WARP]], %[[FOUR]]
    // CHECK-NEXT: scf.if %[[IS_LOAD]] {
    // CHECK-NEXT:   nvvm.setmaxregister decrease 40
    // CHECK-NEXT:   "test.load"(%n)
    ring.role "load" warps 4 registers 40 captures(%count = %n : index) {
      "test.load"(%count) : (index) -> ()
    }
    // CHECK-NEXT: } else {
    // CHECK-NEXT:   %[[TWELVE:.+]] = arith.constant 12 : i32
    // CHECK-NEXT:   %[[IS_MATH:.+]] = arith.cmpi ult, %[[WARP]], %[[TWELVE]]
    // CHECK-NEXT:   scf.if %[[IS_MATH]] {
    // CHECK-NEXT:     nvvm.setmaxregister increase 168
    // CHECK:     %[[IN_ROLE:.+]] = arith.subi %{{.+}}, %c4_i32
    // CHECK:     %[[NUMBER:.+]] = arith.divui %[[IN_ROLE]], %c4_i32
    // CHECK:     %[[INSTANCE:.+]] = arith.index_castui %[[NUMBER]]
    // CHECK-NEXT:     "test.math"(%[[INSTANCE]])
    ring.role "math" warps 4 instances 2 registers 168 {
      %instance = ring.instance
      "test.math"(%instance) : (index) -> ()
    }
    // CHECK-NEXT:   } else {
    // CHECK-NEXT:     "test.store"
    ring.role "store" warps 4 registers 128 {
      "test.store"() : () -> ()
    }
  }
}

// Each thread starts with 128 registers, where a lone block's would have 256.
// CHECK-LABEL: @two_blocks
tile.kernel @two_blocks() attributes {occupancy = 2, target = "sm_90a", warps = 8} {
  ring.specialize {
    // CHECK: nvvm.setmaxregister decrease 40
    ring.role "load" warps 4 registers 40 {}
    // CHECK: nvvm.setmaxregister increase 216
    ring.role "math" warps 4 registers 216 {}
  }
}

// CHECK-LABEL: @one_role
tile.kernel @one_role() attributes {target = "sm_90a", warps = 4} {
  // CHECK-NOT: {{scf.if|setmaxregister}}
  // CHECK: "test.math"
  ring.specialize {
    ring.role "math" warps 4 {
      "test.math"() : () -> ()
    }
  }
}

// -----

tile.kernel @too_early() attributes {target = "sm_90a", warps = 4} {
  ring.specialize {
    ring.role "math" warps 4 {
      // expected-error @below {{must be lowered before its role is}}
      tma.sync group
    }
  }
}
