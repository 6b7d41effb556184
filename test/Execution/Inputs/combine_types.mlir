// Reductions and scans whose elements are narrower or wider than a register.

!bytes = tensor<24x80xi8>
!halves = tensor<24x80xf16>
!longs = tensor<24x80xi64>
!doubles = tensor<24x80xf64>
!flags = tensor<24x80xi1>

func.func private @reduce(%x: !bytes, %y: !longs)
    -> (tensor<24xi8>, tensor<24xf16>, tensor<24xi64>, tensor<24xf64>, tensor<24xi8>) {
  %limit = arith.constant dense<124> : !bytes
  %halves = arith.sitofp %x : !bytes to !halves
  %doubles = arith.sitofp %y : !longs to !doubles
  %flags = arith.cmpi sgt, %x, %limit : !bytes
  %r:5 = tile.reduce %x, %halves, %y, %doubles, %flags along 1
      : !bytes, !halves, !longs, !doubles, !flags
      -> tensor<24xi8>, tensor<24xf16>, tensor<24xi64>, tensor<24xf64>, tensor<24xi1>
      with (%a0: i8, %a1: f16, %a2: i64, %a3: f64, %a4: i1,
            %b0: i8, %b1: f16, %b2: i64, %b3: f64, %b4: i1) {
    %sum = arith.addi %a0, %b0 : i8
    %min = arith.minimumf %a1, %b1 : f16
    %parity = arith.xori %a2, %b2 : i64
    %total = arith.addf %a3, %b3 : f64
    %any = arith.ori %a4, %b4 : i1
    tile.yield %sum, %min, %parity, %total, %any : i8, f16, i64, f64, i1
  }
  %found = arith.extui %r#4 : tensor<24xi1> to tensor<24xi8>
  return %r#0, %r#1, %r#2, %r#3, %found
      : tensor<24xi8>, tensor<24xf16>, tensor<24xi64>, tensor<24xf64>, tensor<24xi8>
}

func.func private @scan(%x: !bytes, %y: !longs) -> (!bytes, !longs) {
  %maxima, %sums = tile.scan %x, %y along 0 reverse : !bytes, !longs
      with (%a0: i8, %a1: i64, %b0: i8, %b1: i64) {
    %max = arith.maxsi %a0, %b0 : i8
    %sum = arith.addi %a1, %b1 : i64
    tile.yield %max, %sum : i8, i64
  }
  return %maxima, %sums : !bytes, !longs
}
