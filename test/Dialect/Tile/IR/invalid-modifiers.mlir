// RUN: tile-opt %s --split-input-file --verify-diagnostics

tile.kernel @operands(%x: f32) {
  // expected-error @below {{needs 3 operands for 'fma'}}
  %y = tile.rounded fma %x, %x to zero : f32
}

// -----

tile.kernel @rounding(%x: f32) {
  // expected-error @below {{has no 'full' form of 'sqrt'}}
  %y = tile.rounded sqrt %x to full : f32
}

// -----

tile.kernel @flush(%x: f64) {
  // expected-error @below {{can approximate or flush only f32}}
  %y = tile.rounded add %x, %x to up flush : f64
}

// -----

// expected-error @below {{needs a dictionary for each architecture in 'tile.target_hints'}}
tile.kernel @flat_hints() attributes {tile.target_hints = {occupancy = 2}} {
}

// -----

// expected-error @below {{needs a positive integer for the hint 'warps'}}
tile.kernel @no_warps() attributes {tile.target_hints = {sm_90 = {warps = 0}}} {
}

// -----

// expected-error @below {{needs true or false for the hint 'tma'}}
tile.kernel @tma() attributes {tile.target_hints = {default = {tma = 1}}} {
}

// -----

// expected-error @below {{needs a power of two for 'tile.alignment'}}
tile.kernel @alignment(%X: memref<f32> {tile.alignment = 12}) {
}

// -----

// expected-error @below {{can have 'tile.alignment' only on an array}}
tile.kernel @aligned_scalar(%x: f32 {tile.alignment = 16}) {
}
