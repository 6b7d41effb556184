// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{tiles must have the array's rank, 2, but have rank 1}}
!rank = !tile.partition<64, memref<?x?xf16>>

// -----

// expected-error @below {{the array must have a strided layout}}
!array = !tile.partition<64, memref<?xf16, affine_map<(i) -> (i mod 4)>>>

// -----

// expected-error @below {{a tile must have static, positive extents}}
!empty = !tile.partition<0, memref<?xf16>>

// -----

// expected-error @below {{elements in memory must be i8, i16, i32, i64, f8E4M3FN, f8E5M2, f16, bf16, f32 or f64, but are 'i1'}}
!elements = !tile.partition<64, memref<?xi1>>

// -----

// expected-error @below {{rank must be from 1 to 5}}
#rank = #tile.layout<atom []>

// -----

// expected-error @below {{extents of the atom must be powers of two, but one is 96}}
#atom = #tile.layout<atom [96]>

// -----

// expected-error @below {{each basis must be an element of the atom}}
#outside = #tile.layout<atom [4] lanes [[4]]>

// -----

// expected-error @below {{bases other than zero must be independent}}
#dependent = #tile.layout<atom [4] registers [[3]] lanes [[1], [2]]>

// -----

// expected-error @below {{each digit needs a positive radix and a dimension of the atom}}
#digit = #tile.layout<atom [1] digits [3 warps along 1]>

// -----

// expected-error @below {{expected 'warps' or 'registers'}}
#axis = #tile.layout<atom [1] digits [3 lanes]>

// -----

// expected-error @below {{layout is larger than any tile}}
#large = #tile.layout<atom [1024, 2048]>

// -----

// expected-error @below {{layout must have 32 lanes, but has 2}}
!lanes = tensor<2xf32, #tile.layout<atom [2] lanes [[1]]>>

// -----

// expected-error @below {{layout must hold exactly the tensor's elements}}
!shape = tensor<64xf32, #tile.layout<atom [32] lanes [[1], [2], [4], [8], [16]]>>

// -----

// expected-error @below {{layout must hold exactly the tensor's elements}}
!gaps = tensor<32xf32, #tile.layout<atom [32] lanes [[1], [2], [4], [8], [0]]>>
