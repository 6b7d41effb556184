// The rules of cuTensorMapEncodeTiled and cuTensorMapEncodeIm2col that types
// decide. A limit is shown from both sides: the last valid map comes first.

// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected one of: batch, im2col, steps, pad, unsigned, promote}}
!unknown_option = !tma.map<8xf32, interleave>

// -----

// expected-error @below {{expected one of: batch, im2col, steps, unsigned, promote}}
!repeated_option = !tma.map<8xf32, pad nan, pad nan>

// -----

!half = !tma.map<16xbf16, pad nan>
// expected-error @below {{only f16, bf16, f32 and f64 can be padded with NaN, not 'f8E5M2'}}
!byte = !tma.map<16xf8E5M2, pad nan>

// -----

// expected-error @below {{can be padded with NaN, not 'i32'}}
!integer = !tma.map<16xi32, pad nan>

// -----

!word = !tma.map<16xi32, unsigned>
// expected-error @below {{only i32 and i64 can be 'unsigned', not 'i16'}}
!short = !tma.map<16xi16, unsigned>

// -----

!widest = !tma.map<16xi32, promote 256>
// expected-error @below {{promote must be 0, 64, 128 or 256, but is 512}}
!promotion = !tma.map<16xi32, promote 512>

// -----

// expected-error @below {{steps must have one entry for each dimension of the tile}}
!steps_of_a_batch = !tma.map<8xf32, batch [0], steps [1, 1]>

// -----

// expected-error @below {{steps must have one entry for each spatial dimension}}
!steps_of_channels = !tma.map<8x8xf32, im2col [0] to [0], steps [1, 1]>

// -----

!longest_step = !tma.map<8x8xf32, steps [8, 1]>
// expected-error @below {{a step must be from 1 to 8, but is 9}}
!long_step = !tma.map<8x8xf32, steps [9, 1]>

// -----

// expected-error @below {{a step must be from 1 to 8, but is 0}}
!no_step = !tma.map<8x8xf32, steps [0, 1]>

// -----

!outer_step = !tma.map<8x8xf32 order [0, 1], steps [1, 2]>
// expected-error @below {{the step along the innermost dimension must be 1, but is 2}}
!inner_step = !tma.map<8x8xf32 order [1, 0], steps [1, 2]>

// -----

!widest_span = !tma.map<128x8xf32 order [1, 0], steps [2, 1]>
// expected-error @below {{with its steps, a box may span at most 256 elements, but spans 258 along dimension 0}}
!span = !tma.map<129x8xf32 order [1, 0], steps [2, 1]>

// -----

// expected-error @below {{both corners must have the same number of dimensions, from 1 to 3}}
!unequal_corners = !tma.map<8x8xf16, im2col [0, 0] to [0]>

// -----

// expected-error @below {{both corners must have the same number of dimensions, from 1 to 3}}
!four_dimensions = !tma.map<8x8xf16, im2col [0, 0, 0, 0] to [0, 0, 0, 0]>

// -----

!widest_corners = !tma.map<8x8xf16, im2col [-32768] to [32767]>
// expected-error @below {{must be from -32768 to 32767, but is 32768}}
!corner_1d = !tma.map<8x8xf16, im2col [0] to [32768]>

// -----

!widest_corners = !tma.map<8x8xf16, im2col [-128, 127] to [127, -128]>
// expected-error @below {{a corner in 2 dimensions must be from -128 to 127, but is -129}}
!corner_2d = !tma.map<8x8xf16, im2col [0, -129] to [0, 0]>

// -----

!widest_corners = !tma.map<8x8xf16, im2col [-16, 0, 15] to [15, 0, -16]>
// expected-error @below {{a corner in 3 dimensions must be from -16 to 15, but is 16}}
!corner_3d = !tma.map<8x8xf16, im2col [0, 16, 0] to [0, 0, 0]>

// -----

// expected-error @below {{an im2col map cannot have a 'batch'}}
!batch = !tma.map<8x8xf16, batch [0], im2col [0] to [0]>

// -----

// expected-error @below {{the tile of an im2col map must be pixels by channels, with the channels innermost}}
!rank = !tma.map<8x8x8xf16, im2col [0] to [0]>

// -----

// expected-error @below {{must be pixels by channels, with the channels innermost}}
!pixels_innermost = !tma.map<8x8xf16 order [0, 1], im2col [0] to [0]>

// -----

!most_pixels = !tma.map<1024x8xf16, im2col [0] to [0]>
// expected-error @below {{an im2col tile may have at most 1024 pixels, but has 1025}}
!pixels = !tma.map<1025x8xf16, im2col [0] to [0]>

// -----

// expected-error @below {{the channels must be a multiple of 16 bytes, but are 24}}
!channel_bytes = !tma.map<8x12xf16, im2col [0] to [0]>

// -----

!most_channels = !tma.map<8x256xf16 order [1, 0], im2col [0] to [0]>
!in_panels = !tma.map<8x512xf16 order [1, 0] swizzle 128, im2col [0] to [0]>
// expected-error @below {{without a swizzle, an im2col tile may have at most 256 channels, but has 264}}
!channels = !tma.map<8x264xf16 order [1, 0], im2col [0] to [0]>

// -----

!longest = memref<?x?xf32, strided<[274877906940, 1]>>
!too_long = memref<?x?xf32, strided<[274877906944, 1]>>
func.func @stride(%A: !longest, %B: !too_long) {
  tma.tensor_map %A : !longest -> !tma.map<8x8xf32>
  // expected-error @below {{the stride of dimension 0 is negative, or not below 2^40 bytes}}
  tma.tensor_map %B : !too_long -> !tma.map<8x8xf32>
  return
}

// -----

func.func @negative_stride(%A: memref<?x?xf32, strided<[-4, 1]>>) {
  // expected-error @below {{the stride of dimension 0 is negative, or not below 2^40 bytes}}
  tma.tensor_map %A : memref<?x?xf32, strided<[-4, 1]>> -> !tma.map<8x8xf32>
  return
}

// -----

func.func @memory_space(%A: memref<?xf32, 3>) {
  // expected-error @below {{the array is not in the default memory space}}
  tma.tensor_map %A : memref<?xf32, 3> -> !tma.map<8xf32>
  return
}

// -----

func.func @no_pixels(%A: memref<?x3x8xf16>) {
  tma.tensor_map %A : memref<?x3x8xf16> -> !tma.map<8x8xf16, im2col [1] to [-1]>
  // expected-error @below {{the corners leave no pixel of the 3 along dimension 1}}
  tma.tensor_map %A : memref<?x3x8xf16> -> !tma.map<8x8xf16, im2col [1] to [-2]>
  return
}

// -----

func.func @rank_of_images(%A: memref<?x?x8xf16>) {
  // expected-error @below {{the array and the tile differ in rank or element type}}
  tma.tensor_map %A : memref<?x?x8xf16> -> !tma.map<8x8xf16, im2col [0, 0] to [0, 0]>
  return
}

// -----

!planar = memref<?x?x?xf16, strided<[?, 1, ?]>>
func.func @channels_apart(%A: !planar) {
  // expected-error @below {{the innermost dimension is not known to have a stride of 1}}
  tma.tensor_map %A : !planar -> !tma.map<8x8xf16, im2col [0] to [0]>
  return
}
