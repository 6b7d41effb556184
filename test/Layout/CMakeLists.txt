tilering_add_unittest(LayoutTests
  LayoutTest.cpp
  RegisterLayoutsTest.cpp
  SharedAccessTest.cpp
  SharedLayoutTest.cpp
  LINK TileRingLayout)
