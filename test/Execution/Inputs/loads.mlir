// Each block loads one tile for each case, and stores the tiles that it receives.

tile.kernel @loads($arguments, %mask: i16, %sender: i32)
    attributes {warps = 2 $cluster} {
  $constants
  tile.grid %c$blocks
  %block = gpu.block_id x
  %rank = arith.index_cast %block : index to i32
  %after = arith.addi %block, %c1 : index
  %next = arith.remui %after, %c$blocks : index
  %bits = arith.extui %mask : i16 to i32
  %shifted = arith.shrui %bits, %rank : i32
  %receives = arith.trunci %shifted : i32 to i1
  %is_sender = arith.cmpi eq, %sender, %rank : i32
  %all_send = arith.cmpi slt, %sender, %i0 : i32
  %sends = arith.ori %is_sender, %all_send : i1
  $cases
}
