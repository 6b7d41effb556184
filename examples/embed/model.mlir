func.func @model(%x: tensor<?x?xi8>) -> tensor<?x?xi32> {
  %gram = toy.gram %x : tensor<?x?xi8> -> tensor<?x?xi32>
  %sizes = math.absi %gram : tensor<?x?xi32>
  return %sizes : tensor<?x?xi32>
}
