// Counts the steps that take each element to 1. The loop carries tiles, ends on a
// reduction of them, and calls helpers that call helpers.

!tile = tensor<10x24xi32>
!mask = tensor<10x24xi1>

func.func private @count_steps(%start: !tile) -> (!tile, i32) {
  %zeros = arith.constant dense<0> : !tile
  %ones = arith.constant dense<1> : !tile
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %end:4 = scf.while (%x = %start, %steps = %zeros, %trips = %zero)
      : (!tile, !tile, i32) -> (!mask, !tile, !tile, i32) {
    %going = arith.cmpi ne, %x, %ones : !tile
    %more = func.call @any(%going) : (!mask) -> i1
    scf.condition(%more) %going, %x, %steps, %trips : !mask, !tile, !tile, i32
  } do {
  ^step(%going: !mask, %x: !tile, %steps: !tile, %trips: i32):
    %moved = func.call @successor(%x) : (!tile) -> !tile
    %next = arith.select %going, %moved, %x : !mask, !tile
    %taken = arith.extui %going : !mask to !tile
    %next_steps = arith.addi %steps, %taken : !tile
    %next_trips = arith.addi %trips, %one : i32
    scf.yield %next, %next_steps, %next_trips : !tile, !tile, i32
  }
  return %end#2, %end#3 : !tile, i32
}

func.func private @successor(%x: !tile) -> !tile {
  %ones = arith.constant dense<1> : !tile
  %odd, %half = func.call @halve(%x) : (!tile) -> (!mask, !tile)
  %doubled = arith.addi %x, %x : !tile
  %tripled = arith.addi %doubled, %x : !tile
  %grown = arith.addi %tripled, %ones : !tile
  %next = arith.select %odd, %grown, %half : !mask, !tile
  return %next : !tile
}

func.func private @halve(%x: !tile) -> (!mask, !tile) {
  %ones = arith.constant dense<1> : !tile
  %odd = arith.trunci %x : !tile to !mask
  %half = arith.shrui %x, %ones : !tile
  return %odd, %half : !mask, !tile
}

func.func private @any(%mask: !mask) -> i1 {
  %flat = tile.reshape %mask : !mask -> tensor<240xi1>
  %any = tile.reduce %flat along 0 : tensor<240xi1> -> i1 with (%a: i1, %b: i1) {
    %either = arith.ori %a, %b : i1
    tile.yield %either : i1
  }
  return %any : i1
}
