// RUN: tile-opt %s --tile-inline --split-input-file --verify-diagnostics

func.func private @declared()

tile.kernel @no_body() {
  // expected-error @below {{needs a helper with a body of one block}}
  func.call @declared() : () -> ()
}

// -----

func.func @two_blocks() {
  return
^unreachable:
  return
}

tile.kernel @several_blocks() {
  // expected-error @below {{needs a helper with a body of one block}}
  func.call @two_blocks() : () -> ()
}

// -----

func.func @even() {
  func.call @odd() : () -> ()
  return
}

func.func @odd() {
  // expected-error @below {{is recursive, which a kernel cannot be}}
  func.call @even() : () -> ()
  return
}

tile.kernel @recursion() {
  func.call @even() : () -> ()
}

// -----

func.func @show(%x: i32) {
  // expected-error @below {{cannot be in a combiner}}
  tile.print "x", %x : i32
  return
}

tile.kernel @effect_in_a_combiner() {
  %x = tile.iota along 0 : tensor<8xi32>
  tile.scan %x along 0 : tensor<8xi32> with (%a: i32, %b: i32) {
    func.call @show(%a) : (i32) -> ()
    tile.yield %a : i32
  }
}
