//===- Toy.td - A dialect of one op ------------------------*- tablegen -*-===//

include "mlir/Interfaces/SideEffectInterfaces.td"
include "tilering/Dialect/Tile/IR/TileBase.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
}

def Toy_GramOp : Op<Toy_Dialect, "gram", [Pure]> {
  let summary = "The products of all pairs of rows: X @ X^T";
  let arguments = (ins 2DTensorOf<[I8]>:$rows);
  let results = (outs 2DTensorOf<[I32]>:$products);
  let assemblyFormat = "$rows attr-dict `:` type($rows) `->` type($products)";
}
