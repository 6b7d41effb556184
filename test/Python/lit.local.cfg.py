"""These tests import the package that make installs."""

config.unsupported = "venv" not in config.available_features
