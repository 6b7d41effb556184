// RUN: tile-opt %s --tma-allocate --tma-insert-fences -o %t
// RUN: FileCheck %s < %t

// The checker agrees, and a second run adds nothing.
// RUN: tile-opt %t --tma-check-resources --tma-insert-fences | diff - %t

!table = !tma.ptr<f32>
!theirs = !tma.cluster<!table>

// CHECK-LABEL: @dynamic_memory_is_one_buffer
tile.kernel @dynamic_memory_is_one_buffer(%x: f32, %n: index)
    attributes {target = "sm_90a", warps = 4} {
  %first = tma.dynamic_shared : !table
  %second = tma.dynamic_shared[%n] : !table
  // CHECK: tma.write
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tma.read
  tma.elect group {
    tma.write %x, %first : !table
  }
  tma.read %second : !table
}

// CHECK-LABEL: @local_memory_needs_nothing
tile.kernel @local_memory_needs_nothing(%x: f32) attributes {target = "sm_90a", warps = 4} {
  %slot = tma.alloca : !tma.local<f32>
  // CHECK: tma.write
  // CHECK-NEXT: tma.read
  // CHECK-NEXT: }
  tma.write %x, %slot : !tma.local<f32>
  tma.read %slot : !tma.local<f32>
}

// CHECK-LABEL: @pointer_from_memory
tile.kernel @pointer_from_memory(%x: f32) attributes {target = "sm_90a", warps = 4} {
  %table = tma.alloc : !table
  %slot = tma.alloca : !tma.local<!table>
  tma.write %table, %slot : !tma.local<!table>
  %same = tma.read %slot : !tma.local<!table>
  // CHECK: tma.write %x
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tma.read
  tma.elect group {
    tma.write %x, %table : !table
  }
  tma.read %same : !table
}

// CHECK-LABEL: @inside_a_helper
tile.kernel @inside_a_helper(%X: !llvm.ptr, %n: index) attributes {target = "sm_90a", warps = 4} {
  %table = tma.alloc count 8 : !table
  %full = tma.alloc : !tma.mbarrier
  tma.read %table : !table
  // CHECK: ^bb0
  // CHECK-NEXT: tma.proxy_fence{{$}}
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tma.elect group
  // CHECK-NEXT: tma.bulk_load
  tile.helper "refill"(%X, %table, %n, %full) : (!llvm.ptr, !table, index, !tma.mbarrier) -> () {
  ^bb0(%from: !llvm.ptr, %to: !table, %count: index, %signal: !tma.mbarrier):
    tma.elect group {
      tma.bulk_load %from to %to count %count signal %signal : !llvm.ptr to !table, !tma.mbarrier
    }
    tile.helper_return
  }
}

// CHECK-LABEL: @one_thread_needs_only_a_fence
tile.kernel @one_thread_needs_only_a_fence(%X: !llvm.ptr, %n: index, %x: f32)
    attributes {target = "sm_90a", warps = 4} {
  %table = tma.alloc count 8 : !table
  // CHECK: tma.write
  // CHECK-NEXT: tma.proxy_fence of global
  // CHECK-NEXT: tma.proxy_fence{{$}}
  // CHECK-NEXT: tma.bulk_store
  tma.elect group {
    tma.write %x, %table : !table
    tma.proxy_fence of global
    tma.bulk_store %table to %X count %n : !table to !llvm.ptr
  }
}

// CHECK-LABEL: @threads_write_to_a_peer
tile.kernel @threads_write_to_a_peer(%n: index, %x: f32)
    attributes {cluster = 2, target = "sm_90a", warps = 4} {
  %table = tma.alloc count 8 : !table
  %inbox = tma.alloc count 8 : !table
  %full = tma.alloc : !tma.mbarrier
  %their_table = tma.peer %table[%n] : !theirs
  %their_inbox = tma.peer %inbox[%n] : !theirs
  %their_full = tma.peer %full[%n] : !tma.cluster<!tma.mbarrier>
  // CHECK: tma.write
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.proxy_fence of cluster
  // CHECK-NEXT: tma.sync cluster
  // CHECK-NEXT: tma.elect group
  // CHECK-NEXT: tma.send
  tma.elect group {
    tma.write %x, %their_table : !theirs
  }
  tma.sync cluster
  tma.elect group {
    tma.send %table to %their_inbox count %n signal %their_full
        : !theirs, !tma.cluster<!tma.mbarrier>
  }
  tma.sync cluster
}

// A wait that leaves groups pending may still be the one that ends the store.
// CHECK-LABEL: @pending_stores
tile.kernel @pending_stores(%X: !llvm.ptr, %n: index, %x: f32)
    attributes {target = "sm_90a", warps = 4} {
  %table = tma.alloc count 8 : !table
  // CHECK: tma.store_wait reads pending 1
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tma.elect group
  // CHECK-NEXT: tma.write
  tma.elect group {
    tma.bulk_store %table to %X count %n : !table to !llvm.ptr
    tma.store_group {
    }
    tma.store_wait reads pending 1
  }
  tma.elect group {
    tma.write %x, %table : !table
  }
}

// CHECK-LABEL: @pointers_from_the_host_may_be_equal
tile.kernel @pointers_from_the_host_may_be_equal(%list: !llvm.ptr, %bits: i64, %x: f32)
    attributes {target = "sm_90a", warps = 4} {
  %first = llvm.load %list : !llvm.ptr -> !llvm.ptr
  %second = llvm.inttoptr %bits : i64 to !llvm.ptr
  // CHECK: llvm.store
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: llvm.load
  tma.elect group {
    llvm.store %x, %first : f32, !llvm.ptr
  }
  llvm.load %second : !llvm.ptr -> f32
}

// CHECK-LABEL: @fields_keep_their_own_memory
tile.kernel @fields_keep_their_own_memory(%x: f32)
    attributes {target = "sm_90a", warps = 4} {
  %a = tma.alloc : !table
  %b = tma.alloc : !table
  %both = tma.pack(%a, %b) : tuple<!table, !table>
  %flag = arith.cmpf uno, %x, %x : f32
  %kept = scf.if %flag -> tuple<!table, !table> {
    scf.yield %both : tuple<!table, !table>
  } else {
    scf.yield %both : tuple<!table, !table>
  }
  %first, %second = tma.unpack %kept : tuple<!table, !table>
  // CHECK: tma.write
  // CHECK-NEXT: }
  // CHECK-NEXT: tma.read
  // CHECK-NEXT: tma.sync group
  // CHECK-NEXT: tma.read
  tma.elect group {
    tma.write %x, %first : !table
  }
  tma.read %second : !table
  tma.read %a : !table
}
