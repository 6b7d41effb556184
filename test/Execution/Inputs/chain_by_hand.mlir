// O = the sum over the steps j of (Q @ K[j] * S[j]) @ V[j]. The ring of V also
// orders S, which the producer writes.

!rows = memref<?x64xf16>
!tiles = !tile.partition<64x64, !rows>
!o_tiles = !tile.partition<64x64, memref<?x64xf32>>
!in = tensor<64x64xf16>
!view = !tma.view<64x64xf16>
!sum = tensor<64x64xf32>
!ring = !ring.ring<2 x [64x64xf16]>
!cursor = !ring.cursor<2>

tile.kernel @chain_by_hand(%Q: !rows, %K: !rows, %V: !rows, %O: memref<?x64xf32>,
                           %S: memref<?xf32>) {
  %one = arith.constant 1 : index
  tile.grid %one
  %q_tiles = tile.partition %Q : !tiles
  %k_tiles = tile.partition %K : !tiles
  %v_tiles = tile.partition %V : !tiles
  %o_tiles = tile.partition %O : !o_tiles
  %steps = tile.count %k_tiles along 0 : !tiles
  %keys = ring.create : !ring
  %values = ring.create : !ring
  ring.specialize {
    ring.role "load" warps 4 captures(
        %keys = %keys : !ring, %values = %values : !ring, %steps = %steps : index,
        %k_tiles = %k_tiles : !tiles, %v_tiles = %v_tiles : !tiles,
        %S = %S : memref<?xf32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %two = arith.constant 2.0 : f32
      %start = ring.start : !cursor
      // Before the loop.
      scf.for %j = %c0 to %steps step %c1 iter_args(%at = %start) -> !cursor {
        %next = ring.advance %at : !cursor
        // Before the keys.
        %k = ring.acquire %keys[%at] : !ring
        ring.fill %k from %k_tiles[%j, %c0] : !tiles
        ring.commit %keys[%at] : !ring
        memref.store %two, %S[%j] : memref<?xf32>
        // After the keys.
        scf.yield %next : !cursor
      }
    }
    ring.role "math" warps 4 captures(
        %keys = %keys : !ring, %values = %values : !ring, %steps = %steps : index,
        %q_tiles = %q_tiles : !tiles, %o_tiles = %o_tiles : !o_tiles,
        %S = %S : memref<?xf32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant dense<0.0> : !sum
      %q = tile.load %q_tiles[%c0, %c0] : !tiles
      %start = ring.start : !cursor
      %end, %o = scf.for %j = %c0 to %steps step %c1
          iter_args(%at = %start, %sum = %zero) -> (!cursor, !sum) {
        %k = ring.wait %keys[%at] : !ring
        %s = tile.mma %q, %k, %zero : !in, !view -> !sum
        ring.release %keys[%at] : !ring
        %v = ring.wait %values[%at] : !ring
        %factor = memref.load %S[%j] : memref<?xf32>
        %factors = tensor.splat %factor : !sum
        %scaled = arith.mulf %s, %factors : !sum
        %p = arith.truncf %scaled : !sum to !in
        %added = tile.mma %p, %v, %sum : !in, !view -> !sum
        ring.release %values[%at] : !ring
        %next = ring.advance %at : !cursor
        scf.yield %next, %added : !cursor, !sum
      }
      // After the loop.
      tile.store %o, %o_tiles[%c0, %c0] : !o_tiles
    }
  }
}
