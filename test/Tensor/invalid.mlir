// RUN: tile-opt %s --tile-to-nvvm=lower-host=true --allow-unregistered-dialect \
// RUN:   --split-input-file --verify-diagnostics

func.func @gather(%x: tensor<4x4xf32>, %at: tensor<2x2xindex>) -> tensor<2xf32> {
  // expected-error @above {{cannot take an argument of type 'tensor<2x2xindex>'}}
  %y = tensor.empty() : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @pack(%x: tensor<8x8xf32>, %to: tensor<2x2x4x4xf32>) -> tensor<2x2x4x4xf32> {
  // expected-error @below {{'linalg.pack' op cannot be converted to a kernel}}
  %y = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %to
      : tensor<8x8xf32> -> tensor<2x2x4x4xf32>
  return %y : tensor<2x2x4x4xf32>
}

// -----

func.func @in_a_body(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.map ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) (%e: f32, %old: f32) {
    // expected-error @below {{'other.magic' op cannot be converted to tiles}}
    %m = "other.magic"(%e) : (f32) -> f32
    linalg.yield %m : f32
  }
  return %y : tensor<8xf32>
}

// -----

func.func @on_the_host(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{'other.magic' op cannot be converted to host code}}
  %m = "other.magic"() : () -> f32
  %y = linalg.fill ins(%m : f32) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @size_on_the_device(%n: tensor<i32>) -> tensor<?xf32> {
  // expected-error @below {{the host cannot touch the elements of an array}}
  %number = tensor.extract %n[] : tensor<i32>
  %size = arith.index_cast %number : i32 to index
  %zero = arith.constant 0.0 : f32
  %y = tensor.splat %zero[%size] : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// expected-error @below {{has an unknown hint, or one of the wrong kind: "speed"}}
func.func @hints(%x: tensor<8xf32>) -> tensor<8xf32> attributes {tile.hints = {speed = 9}} {
  %y = arith.negf %x : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @complex(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.map ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) (%e: f32, %old: f32) {
    // expected-error @below {{'builtin.unrealized_conversion_cast' op cannot be converted to tiles}}
    %z = builtin.unrealized_conversion_cast %e : f32 to complex<f32>
    %m = builtin.unrealized_conversion_cast %z, %e : complex<f32>, f32 to f32
    linalg.yield %m : f32
  }
  return %y : tensor<8xf32>
}

// -----

func.func @slice_of_a_mask(%x: tensor<8xf32>) -> tensor<4xf32> {
  // expected-error @below {{this tensor must be in memory, which cannot hold 'i1'}}
  %mask = arith.cmpf ord, %x, %x : tensor<8xf32>
  %half = tensor.extract_slice %mask[4] [4] [1] : tensor<8xi1> to tensor<4xi1>
  %y = arith.uitofp %half : tensor<4xi1> to tensor<4xf32>
  return %y : tensor<4xf32>
}
