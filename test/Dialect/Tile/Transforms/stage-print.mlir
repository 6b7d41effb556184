// RUN: tile-opt %s --tile-prepare --tile-stage | FileCheck %s --implicit-check-not=tile.print

// CHECK-LABEL: @label
tile.kernel @label() {
  // CHECK-NEXT: tma.elect group {
  // CHECK-NEXT:   %[[X:.+]] = gpu.block_id x
  // CHECK-NEXT:   %[[Y:.+]] = gpu.block_id y
  // CHECK-NEXT:   %[[Z:.+]] = gpu.block_id z
  // CHECK:        gpu.printf "(%lld, %lld, %lld) 100%%s\\0 sure\0A"
  tile.print "100%s\00 sure"
}

// CHECK-LABEL: @scalars
tile.kernel @scalars(%half: f16, %double: f64, %byte: i8) {
  // CHECK: %[[WIDE:.+]] = arith.extf %half : f16 to f64
  // CHECK-NEXT: gpu.printf "{{.+}} half = %.9g\0A", {{.+}}, %[[WIDE]] :
  tile.print "half", %half : f16
  // CHECK: gpu.printf "{{.+}} double = %.17g\0A", {{.+}}, %double :
  tile.print "double", %double : f64
  // CHECK: %[[SIGNED:.+]] = arith.extsi %byte : i8 to i64
  // CHECK-NEXT: gpu.printf "{{.+}} byte = %lld\0A", {{.+}}, %[[SIGNED]] :
  tile.print "byte", %byte : i8
  // CHECK: arith.extui %true : i1 to i64
  %true = arith.constant true
  tile.print "true", %true : i1
}

// CHECK-LABEL: @tile
tile.kernel @tile() {
  // CHECK: %[[BYTES:.+]] = arith.extui
  // CHECK-NEXT: %[[VIEW:.+]] = tma.alloc : !tma.view<2x3xi8>
  // CHECK-NEXT: tile.write %[[BYTES]], %[[VIEW]]
  // CHECK-NEXT: tma.elect group {
  // CHECK: scf.for %[[ROW:.+]] = %c0 to %c2 step %c1
  // CHECK:   scf.for %[[COLUMN:.+]] = %c0 to %c3 step %c1
  // CHECK-NEXT: tile.read_element %[[VIEW]][%[[ROW]], %[[COLUMN]]]
  // CHECK:     gpu.printf "{{.+}} flags[%lld, %lld] = %lld\0A"
  %flags = arith.constant dense<true> : tensor<2x3xi1>
  tile.print "flags", %flags : tensor<2x3xi1>
}

// CHECK-LABEL: @already_elected
tile.kernel @already_elected() {
  // CHECK-NEXT: tma.elect warp {
  // CHECK-NOT: tma.elect
  // CHECK: gpu.printf
  tma.elect warp {
    tile.print "one for each warp"
  }
}
