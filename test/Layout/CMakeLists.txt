tilering_add_unittest(LayoutTests
  FactorsTest.cpp
  Family.cpp
  LayoutTest.cpp
  MovementTest.cpp
  RegisterLayoutsTest.cpp
  SharedAccessTest.cpp
  SharedLayoutTest.cpp
  LINK TileRingLayout)
