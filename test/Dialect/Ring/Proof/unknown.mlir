// What can be neither shown nor refuted is a warning, and the pass succeeds.

// RUN: tile-opt %s --ring-check --verify-diagnostics=only-expected -o /dev/null
// RUN: tile-opt %s --ring-check -o /dev/null

!ring = !ring.ring<2 x [64xi32]>
!cursor = !ring.cursor<2>
!view = !tma.view<64xi32>

// The proof does not follow what a stage holds.
tile.kernel @flag_passed_through_a_ring(%flag: i32) {
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !ring, %flag = %flag : i32) {
      %zero = arith.constant 0 : i32
      %start = ring.start : !cursor
      %free = ring.acquire %ring[%start] : !ring
      %flags = tensor.splat %flag : tensor<64xi32>
      tile.write %flags, %free : !view
      ring.commit %ring[%start] : !ring
      %goes_on = arith.cmpi sgt, %flag, %zero : i32
      scf.if %goes_on {
        tma.sync block
      }
    }
    ring.role "math" warps 4 captures(%ring = %ring : !ring) {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %start = ring.start : !cursor
      %full = ring.wait %ring[%start] : !ring
      %sent = tile.read_element %full[%c0] : !view
      ring.release %ring[%start] : !ring
      %goes_on = arith.cmpi sgt, %sent, %zero : i32
      scf.if %goes_on {
        // expected-warning @below {{cannot show that this op ever returns}}
        // expected-note @below {{for all that the proof knows, 'tma.sync' never returns: 'math' waits for 'load' to come to a barrier}}
        tma.sync block
      }
    }
  }
}

tile.kernel @other_control_flow() {
  %ring = ring.create : !ring
  %start = ring.start : !cursor
  // expected-warning @below {{cannot show that the schedule is right within this kind of op}}
  scf.execute_region {
    %free = ring.acquire %ring[%start] : !ring
    ring.commit %ring[%start] : !ring
    %full = ring.wait %ring[%start] : !ring
    ring.release %ring[%start] : !ring
    scf.yield
  }
}

tile.kernel @parts_that_may_differ(%i: index, %j: index) {
  %table = tma.alloc count 64 : !tma.ptr<index>
  %first = tma.offset %table[%i] : !tma.ptr<index>
  %second = tma.offset %table[%j] : !tma.ptr<index>
  ring.specialize {
    ring.role "load" warps 4 captures(%entry = %first : !tma.ptr<index>, %i = %i : index) {
      tma.elect group {
        tma.write %i, %entry : !tma.ptr<index>
      }
    }
    ring.role "math" warps 4 captures(%entry = %second : !tma.ptr<index>) {
      // expected-warning @below {{cannot show that this access to a shared buffer is ordered against other roles}}
      tma.read %entry : !tma.ptr<index>
    }
  }
}

tile.kernel @consumers_write_one_stage() {
  %ring = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(%ring = %ring : !ring) {
      %start = ring.start : !cursor
      ring.acquire %ring[%start] : !ring
      ring.commit %ring[%start] : !ring
    }
    ring.role "math" warps 4 instances 2 captures(%ring = %ring : !ring) {
      %start = ring.start : !cursor
      %numbers = tile.iota along 0 : tensor<64xi32>
      %full = ring.wait %ring[%start] : !ring
      // expected-warning @below {{cannot show that no other consumer touches what this op writes}}
      tile.write %numbers, %full : !view
      ring.release %ring[%start] : !ring
    }
  }
}

tile.kernel @own_buffer_through_memory(%x: i32) {
  %slot = tma.alloc : !tma.ptr<!tma.ptr<i32>>
  ring.specialize {
    ring.role "load" warps 4 captures(%slot = %slot : !tma.ptr<!tma.ptr<i32>>, %x = %x : i32) {
      %own = tma.alloc : !tma.ptr<i32>
      tma.elect group {
        tma.write %own, %slot : !tma.ptr<!tma.ptr<i32>>
      }
      tma.sync block
      tma.elect group {
        // expected-warning @below {{cannot show that this access to a shared buffer is ordered}}
        tma.write %x, %own : !tma.ptr<i32>
      }
    }
    ring.role "math" warps 4 captures(%slot = %slot : !tma.ptr<!tma.ptr<i32>>) {
      tma.sync block
      %theirs = tma.read %slot : !tma.ptr<!tma.ptr<i32>>
      tma.read %theirs : !tma.ptr<i32>
    }
  }
}

// Each role may add in another order.
tile.kernel @sums_of_floats(%x: f32) {
  ring.specialize {
    ring.role "load" warps 4 captures(%x = %x : f32) {
      %numbers = tensor.splat %x : tensor<64xf32>
      %sum = tile.reduce %numbers along 0 : tensor<64xf32> -> f32 with (%a: f32, %b: f32) {
        %both = arith.addf %a, %b : f32
        tile.yield %both : f32
      }
      %grows = arith.cmpf ogt, %sum, %x : f32
      scf.if %grows {
        // expected-warning @below {{cannot show that this op ever returns}}
        tma.sync block
      }
    }
    ring.role "math" warps 4 captures(%x = %x : f32) {
      %numbers = tensor.splat %x : tensor<64xf32>
      %sum = tile.reduce %numbers along 0 : tensor<64xf32> -> f32 with (%a: f32, %b: f32) {
        %both = arith.addf %a, %b : f32
        tile.yield %both : f32
      }
      %grows = arith.cmpf ogt, %sum, %x : f32
      scf.if %grows {
        tma.sync block
      }
    }
  }
}
