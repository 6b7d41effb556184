// RUN: tile-opt %s --tma-check-resources --split-input-file --verify-diagnostics

tile.kernel @base_within_the_buffers()
    attributes {shared_bytes = 2048, target = "sm_90a", warps = 4} {
  // expected-error @below {{needs a base that is a multiple of 1024 and follows the kernel's 2048 bytes}}
  tma.dynamic_shared base 1024 : !tma.ptr<f32>
}

// -----

tile.kernel @misaligned_base() attributes {shared_bytes = 16, target = "sm_90a", warps = 4} {
  // expected-error @below {{needs a base that is a multiple of 1024 and follows the kernel's 16 bytes}}
  tma.dynamic_shared base 16 : !tma.ptr<f32>
}

// -----

tile.kernel @requested_alignment() attributes {shared_bytes = 512, target = "sm_90a", warps = 4} {
  // expected-error @below {{needs an offset that is a multiple of 256}}
  tma.alloc align 256 offset 128 : !tma.ptr<f32>
}

// -----

tile.kernel @count_past_the_end() attributes {shared_bytes = 32, target = "sm_90a", warps = 4} {
  // expected-error @below {{leaves it within the kernel's 32 bytes}}
  tma.alloc count 9 offset 0 : !tma.ptr<f32>
}

// -----

tile.kernel @reuse_of_what_a_peer_reaches(%rank: index)
    attributes {cluster = 2, shared_bytes = 16, target = "sm_90a", warps = 4} {
  // expected-note @below {{that buffer is here}}
  %first = tma.alloc offset 0 : !tma.ptr<f32>
  // expected-error @below {{overlaps a buffer that is live at the same time}}
  %second = tma.alloc offset 0 : !tma.ptr<f32>
  tma.peer %first[%rank] : !tma.cluster<!tma.ptr<f32>>
  tma.read %first : !tma.ptr<f32>
  tma.read %second : !tma.ptr<f32>
}

// -----

tile.kernel @dynamic_memory_in_a_helper(%x: f32)
    attributes {shared_bytes = 0, target = "sm_90a", warps = 4} {
  %table = tma.dynamic_shared base 0 : !tma.ptr<f32>
  tma.elect group {
    // expected-note @below {{that access is here}}
    tma.write %x, %table : !tma.ptr<f32>
  }
  tile.helper "get"() : () -> () {
    %same = tma.dynamic_shared base 0 : !tma.ptr<f32>
    // expected-error @below {{needs a barrier after an earlier access to its memory}}
    tma.read %same : !tma.ptr<f32>
    tile.helper_return
  }
}

// -----

tile.kernel @fence_of_other_memory(%X: !llvm.ptr, %n: index, %x: f32)
    attributes {shared_bytes = 32, target = "sm_90a", warps = 4} {
  %table = tma.alloc count 8 offset 0 : !tma.ptr<f32>
  tma.elect group {
    // expected-note @below {{that access is here}}
    tma.write %x, %table : !tma.ptr<f32>
    tma.proxy_fence of global
    // expected-error @below {{needs a proxy fence}}
    tma.bulk_store %table to %X count %n : !tma.ptr<f32> to !llvm.ptr
  }
}

// -----

// Either wait may be the one that ends the store.
#layout = #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>
tile.kernel @barrier_only_after_a_partial_wait(%X: !llvm.ptr, %n: index)
    attributes {shared_bytes = 128, target = "sm_90a", warps = 1} {
  %table = tma.alloc count 32 align 128 offset 0 : !tma.ptr<f32>
  tma.elect group {
    // expected-note @below {{that access is here}}
    tma.bulk_store %table to %X count %n : !tma.ptr<f32> to !llvm.ptr
    tma.store_wait pending 1
  }
  tma.sync group
  tma.elect group {
    tma.store_wait
  }
  %view = tma.cast %table : !tma.ptr<f32> to !tma.view<32xf32 order [0]>
  %ones = arith.constant dense<1.0> : tensor<32xf32, #layout>
  // expected-error @below {{needs a barrier after an earlier access to its memory}}
  tile.write %ones, %view : !tma.view<32xf32 order [0]>, tensor<32xf32, #layout>
}
