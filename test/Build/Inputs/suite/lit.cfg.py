from lit_format import TileRingTest

config.name = "Sample"
config.suffixes = [".py", ".test"]
config.test_format = TileRingTest()
config.test_exec_root = lit_config.params["output"]
