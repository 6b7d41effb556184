// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a tile must have rank 1 to 5, but has rank 0}}
!scalar = !tma.view<f32>

// -----

// expected-error @below {{a tile must have rank 1 to 5, but has rank 6}}
!rank = !tma.view<1x1x1x1x1x1xf32>

// -----

// expected-error @below {{a tile must have static, positive extents}}
!empty = !tma.view<8x0xf32>

// -----

// expected-error @below {{a tile may have at most 1048576 elements, but has 1049600}}
!large = !tma.view<1024x1025xi8>

// -----

// expected-error @below {{a tile may have at most 1048576 elements}}
!wraps_around = !tma.view<4294967296x4294967296xi8>

// -----

// expected-error @below {{elements in memory must be i8, i16, i32, i64, f8E4M3FN, f8E5M2, f16, bf16, f32 or f64, but are 'index'}}
!elements = !tma.view<8xindex>

// -----

// expected-error @below {{order must list each dimension once}}
!short_order = !tma.view<8x8xf32 order [0]>

// -----

// expected-error @below {{order must list each dimension once}}
!repeated_order = !tma.view<8x8xf32 order [1, 1]>

// -----

// expected-error @below {{swizzle must be 32, 64 or 128, but is 16}}
!width = !tma.view<8x8xf32 order [1, 0] swizzle 16>

// -----

// expected-error @below {{a swizzled tile needs a multiple of 8 rows, each a multiple of 32 bytes}}
!rows = !tma.view<12x8xf32 order [1, 0] swizzle 32>

// -----

// expected-error @below {{a swizzled tile needs a multiple of 8 rows, each a multiple of 128 bytes}}
!panels = !tma.view<8x96xf16 order [1, 0] swizzle 128>

// -----

// expected-error @below {{a stage must hold one or more tiles or mbarriers}}
!no_fields = !tma.stages<2 x []>

// -----

// expected-error @below {{the number of stages must be from 1 to 65536, but is -1}}
!count = !tma.stages<-1 x [mbarrier]>

// -----

// expected-error @below {{the tile does not divide into boxes that have rows of a multiple of 16 bytes and extents of at most 256}}
!box = !tma.map<8x12xf16 order [1, 0]>

// -----

// expected-error @below {{a map may have at most 5 dimensions, but has 6}}
!map_rank = !tma.map<8x8xf16, batch [0, 1, 2, 3]>

// -----

// expected-error @below {{batch must list dimensions of the array in increasing order}}
!batch_order = !tma.map<8x8xf16, batch [1, 0]>

// -----

// expected-error @below {{batch must list dimensions of the array in increasing order}}
!batch_repeats = !tma.map<8x8xf16, batch [0, 0]>

// -----

// expected-error @below {{batch must list dimensions of the array in increasing order}}
!batch_past_the_end = !tma.map<8x8xf16, batch [3]>

// -----

// expected-error @below {{batch must list dimensions of the array in increasing order}}
!batch_negative = !tma.map<8x8xf16, batch [-1]>
