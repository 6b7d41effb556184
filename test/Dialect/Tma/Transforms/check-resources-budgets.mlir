// RUN: tile-opt %s --tma-check-resources --split-input-file --verify-diagnostics

tile.kernel @all_the_memory()
    attributes {shared_bytes = 101376, target = "sm_120a", warps = 4} {
  %view = tma.alloc offset 0 : !tma.view<101376xi8 order [0]>
}

// -----

// expected-error @below {{kernel needs 163848 bytes of shared memory, but sm_120a has 101376 available; use fewer stages or smaller tiles}}
tile.kernel @too_much_memory()
    attributes {shared_bytes = 163848, target = "sm_120a", warps = 4} {
  // expected-note @below {{4 stages take 131072 bytes}}
  %stages = tma.alloc offset 0 : !tma.stages<4 x [32768xi8 order [0]]>
  // expected-note @below {{a buffer takes 32768 bytes}}
  %large = tma.alloc offset 131072 : !tma.view<32768xi8 order [0]>
  %small = tma.alloc offset 163840 : !tma.mbarrier
}

// -----

tile.kernel @no_offset() attributes {shared_bytes = 8, target = "sm_90a", warps = 4} {
  // expected-error @below {{needs an offset that is a multiple of 8 and leaves it within the kernel's 8 bytes}}
  %full = tma.alloc : !tma.mbarrier
}

// -----

tile.kernel @past_the_end()
    attributes {shared_bytes = 8, target = "sm_90a", warps = 4} {
  // expected-error @below {{leaves it within the kernel's 8 bytes}}
  %full = tma.alloc offset 8 : !tma.mbarrier
}

// -----

tile.kernel @within_a_period()
    attributes {shared_bytes = 2048, target = "sm_90a", warps = 4} {
  // expected-error @below {{needs an offset that is a multiple of 1024}}
  %view = tma.alloc offset 128 : !tma.view<8x64xf16 order [1, 0] swizzle 128>
}

// -----

tile.kernel @all_the_barriers() attributes {target = "sm_90a", warps = 15} {
  ring.specialize {
    ring.role "math" warps 1 instances 15 {}
  }
}

// -----

tile.kernel @too_many_barriers() attributes {target = "sm_90a", warps = 16} {
  // expected-error @below {{needs 17 named barriers, one for the block and one for each instance of a role, but there are 16}}
  ring.specialize {
    ring.role "math" warps 1 instances 16 {}
  }
}

// -----

tile.kernel @all_the_registers() attributes {target = "sm_90a", warps = 12} {
  ring.specialize {
    ring.role "load" warps 4 registers 40 {}
    ring.role "math" warps 4 instances 2 registers 232 {}
  }
}

// -----

// The multiprocessor has 65536, but the pool is what the threads start with.
tile.kernel @too_many_registers() attributes {target = "sm_90a", warps = 20} {
  // expected-error @below {{roles need 64512 registers, but the block has 61440 (640 threads with 96 each)}}
  ring.specialize {
    ring.role "load" warps 4 registers 24 {}
    ring.role "math" warps 16 registers 120 {}
  }
}

// -----

// The limit of 255 for each thread is allocated as 256.
tile.kernel @small_block() attributes {target = "sm_90a", warps = 8} {
  ring.specialize {
    ring.role "math" warps 8 registers 256 {}
  }
}

// -----

// Each block also takes 1024 bytes for itself.
tile.kernel @half_the_memory()
    attributes {occupancy = 2, shared_bytes = 50176, target = "sm_120a", warps = 4} {
}

// -----

// expected-error @below {{kernel needs 50177 bytes of shared memory, but sm_120a has 50176 available to each of 2 blocks; use fewer stages or smaller tiles}}
tile.kernel @more_than_half_the_memory()
    attributes {occupancy = 2, shared_bytes = 50177, target = "sm_120a", warps = 4} {
}

// -----

tile.kernel @half_the_registers()
    attributes {occupancy = 2, target = "sm_90a", warps = 12} {
  ring.specialize {
    ring.role "load" warps 4 registers 32 {}
    ring.role "math" warps 8 registers 104 {}
  }
}

// -----

// The consumers would wait forever for registers that the other block has.
tile.kernel @more_than_half_the_registers()
    attributes {occupancy = 2, target = "sm_90a", warps = 12} {
  // expected-error @below {{roles need 64512 registers, but the block has 30720 (384 threads with 80 each)}}
  ring.specialize {
    ring.role "load" warps 4 registers 40 {}
    ring.role "math" warps 8 registers 232 {}
  }
}
