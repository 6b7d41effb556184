// A tile.kernel verifies its own parameters, and the pass those of other kernels.

// RUN: tile-opt %s --tma-check --split-input-file --verify-diagnostics

tile.kernel @valid(%generic: !llvm.ptr, %global: !llvm.ptr<1>,
                   %nested: tuple<memref<?xf32>, !llvm.struct<(i8, array<2 x ptr<1>>)>>) {}

gpu.module @device {
  gpu.func @valid(%params: !llvm.struct<(f32, ptr, ptr<1>)>, %X: memref<4xf32, 1>) kernel {
    gpu.return
  }
  gpu.func @not_a_kernel(%table: !tma.ptr<f32>) {
    gpu.return
  }
  llvm.func @not_a_kernel_either(%table: !llvm.ptr<3>)
}

// -----

llvm.func @large_by_value(%bytes: !llvm.ptr {llvm.byval = !llvm.array<8192 x i8>})
    attributes {nvvm.kernel} {
  llvm.return
}

// -----

// expected-error @below {{argument 'table' is a '!tma.ptr<f32>', but a launch cannot pass shared memory; allocate it in the kernel}}
tile.kernel @pointer(%table: !tma.ptr<f32>) {}

// -----

// expected-error @below {{argument 'slots' is a '!tma.local<f32>', but a launch cannot pass local memory}}
tile.kernel @local(%slots: !tma.local<f32>) {}

// -----

// expected-error @below {{argument 'tile' is a '!tma.view<8xf32>', but a launch cannot pass shared memory}}
tile.kernel @view(%tile: !tma.view<8xf32>) {}

// -----

// expected-error @below {{argument 'ring' is a '!ring.ring<2 x [8xf32]>', but a launch cannot pass shared memory}}
tile.kernel @ring(%ring: !ring.ring<2 x [8xf32]>) {}

// -----

// expected-error @below {{argument 'tiles' is a '!tma.stages<2 x [8xf32]>', but a launch cannot pass shared memory}}
tile.kernel @stages(%tiles: !tma.stages<2 x [8xf32]>) {}

// -----

// expected-error @below {{argument 'X' is a 'memref<4xf32, 3>', but a launch cannot pass shared memory}}
tile.kernel @shared_array(%X: memref<4xf32, 3>) {}

// -----

// expected-error @below {{field 'params.1.0.2' of argument 'params' is a '!tma.cluster<!tma.mbarrier>', but a launch cannot pass shared memory}}
tile.kernel @deep(%params: tuple<i8, !llvm.array<2 x struct<(f32, ptr, !tma.cluster<!tma.mbarrier>)>>>) {}

// -----

// expected-error @below {{field 'params.1' of argument 'params' is a '!llvm.ptr<3>'}}
tile.kernel @packed(%params: !llvm.struct<packed (i8, ptr<3>)>) {}

// -----

// expected-error @below {{field 'params.0.0' of argument 'params' is a '!llvm.ptr<5>', but a launch cannot pass local memory}}
tile.kernel @identified(%params: !llvm.struct<"outer", (struct<"inner", (ptr<5>)>)>) {}

// -----

// expected-error @below {{argument 'params.1' must be an index, a generic or global pointer, or a scalar or a strided memref}}
tile.kernel @constant_pointer(%params: tuple<i8, !llvm.ptr<4>>) {}

// -----

// expected-error @below {{an aggregate may have at most 4096 fields and 64 levels}}
tile.kernel @too_many_fields(%params: !llvm.array<4097 x i8>) {}

// -----

gpu.module @device {
  // expected-error @below {{field 'arg1.1' of argument 'arg1' is a '!tma.mbarrier', but a launch cannot pass shared memory}}
  gpu.func @tuple(%n: i32, %params: tuple<f32, !tma.mbarrier>) kernel {
    gpu.return
  }
}

// -----

gpu.module @device {
  // expected-error @below {{argument 'arg0' is a 'memref<4xf32, #gpu.address_space<workgroup>>', but a launch cannot pass shared memory}}
  gpu.func @workgroup(%X: memref<4xf32, #gpu.address_space<workgroup>>) kernel {
    gpu.return
  }
}

// -----

gpu.module @device {
  // expected-error @below {{but a launch cannot pass local memory}}
  gpu.func @private(%X: memref<4xf32, #gpu.address_space<private>>) kernel {
    gpu.return
  }
}

// -----

// expected-error @below {{but a launch cannot pass shared memory}}
tile.kernel @named_space(%X: memref<4xf32, #nvvm.memory_space<shared>>) {}

// -----

// expected-error @below {{argument 'arg0' is a '!llvm.ptr<7>', but a launch cannot pass shared memory}}
llvm.func @cluster_pointer(%theirs: !llvm.ptr<7>) attributes {nvvm.kernel} {
  llvm.return
}

// -----

// expected-error @below {{argument 'arg0' is a 'vector<2x!llvm.ptr<3>>', but a launch cannot pass shared memory}}
llvm.func @vector(%pointers: vector<2x!llvm.ptr<3>>) attributes {nvvm.kernel} {
  llvm.return
}

// -----

// expected-error @below {{field 'arg0.1.0' of argument 'arg0' is a '!llvm.ptr<3>'}}
llvm.func @by_value(%params: !llvm.ptr {llvm.byval = !llvm.struct<(i8, array<2 x ptr<3>>)>})
    attributes {nvvm.kernel} {
  llvm.return
}
