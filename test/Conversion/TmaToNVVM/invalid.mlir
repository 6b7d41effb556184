// RUN: tile-opt %s --convert-tma-to-nvvm --split-input-file --verify-diagnostics

module attributes {llvm.data_layout = "e-p4:32:32-i64:64"} {
  func.func private @long_pointers(!tma.mbarrier)
}

// -----

// expected-error @below {{the tma dialect needs a data layout whose pointers have 64 bits}}
module attributes {llvm.data_layout = "e-p3:32:32"} {
  func.func private @short_pointers(!tma.mbarrier)
}

// -----

// expected-error @below {{the tma dialect needs a data layout whose pointers have 64 bits}}
gpu.module @device attributes {llvm.data_layout = "e-p7:32:32"} {
  func.func private @short_pointers(!tma.cluster<!tma.mbarrier>)
}

// -----

// expected-error @below {{has no layout; run --tile-assign-layouts first, or write out the 'order' of its views}}
func.func private @parameter_without_layout(!tma.view<8xf32>)

// -----

func.func @map_outside_a_kernel(%X: memref<?xf32>) {
  // expected-error @below {{is for the launch of a 'tile.kernel' to encode; run --tile-bind-launch first, or pass the map in}}
  tma.tensor_map %X : memref<?xf32> -> !tma.map<8xf32 order [0]>
  return
}

// -----

// expected-error @below {{must be inside a function}}
tma.sync group

// -----

// expected-error @below {{kernel has no warps; run --tile-prepare first}}
tile.kernel @not_prepared() {}

// -----

tile.kernel @no_base() attributes {target = "sm_90a", warps = 4} {
  // expected-error @below {{has no offset; run --tma-allocate first}}
  tma.dynamic_shared : !tma.ptr<f32>
}

// -----

// expected-error @below {{has a type that cannot be lowered: '(tuple<!tma.mbarrier, tensor<4xf32>>) -> ()'}}
func.func private @beside_a_tile(tuple<!tma.mbarrier, tensor<4xf32>>)

// -----

func.func @element_type_of_llvm(%n: i32) {
  // expected-error @below {{has a type that cannot be lowered: '!llvm.struct<(!tma.mbarrier)>'}}
  llvm.alloca %n x !llvm.struct<(!tma.mbarrier)> : (i32) -> !llvm.ptr
  return
}

// -----

func.func @not_outlined(%n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    // expected-error @below {{is inside a 'gpu.launch'; run --gpu-kernel-outlining first}}
    tma.alloc : !tma.mbarrier
    gpu.terminator
  }
  return
}
