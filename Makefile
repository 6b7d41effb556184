# A thin wrapper around set-up, CMake and the checks. See docs/building.md.

export PATH := $(CURDIR)/.toolchain/bin:$(PATH)

PYTHON := .venv/bin/python
BENCH_PYTHON := build-bench/bin/python
LIST_FILES := git ls-files -z --cached --others --exclude-standard
WITH_C_FILES := $(LIST_FILES) '*.c' '*.cpp' '*.cu' '*.h' | xargs -0
WITH_SHELL_FILES := $(LIST_FILES) '*.sh' .ci/run | xargs -0
WITH_TOOLCHAIN := CC=clang CXX=clang++ LDFLAGS=-fuse-ld=lld \
  CMAKE_C_COMPILER_LAUNCHER="$$PWD/utils/ccache.sh" \
  CMAKE_CXX_COMPILER_LAUNCHER="$$PWD/utils/ccache.sh"
CONFIGURE := $(WITH_TOOLCHAIN) cmake -S . -G Ninja \
  -DCMAKE_PREFIX_PATH="$$(realpath .toolchain)" \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

WHEEL_PYTHON ?= $(PYTHON)
FUZZ_TARGETS ?= ptx bundle npy tileir
FUZZ_SECONDS ?= 600

.PHONY: all setup demo test bench fuzz lint format gpu-kit wheel docs clean
.NOTPARALLEL:

all: build/build.ninja
	@cmake --build build
	@ln -sfrt python/tilering build/bin $$(find build/python/tilering -type f)

setup:
	@bash utils/setup/setup.sh

build/build.ninja: | setup
	$(CONFIGURE) -B build $(CMAKE_ARGS)

build-fuzz/build.ninja: | setup
	$(CONFIGURE) -B build-fuzz -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 \
	  -DTILERING_BUILD_PYTHON=OFF -DTILERING_BUILD_FUZZERS=ON $(CMAKE_ARGS)

demo: all
	@PATH="$$PWD/build/bin:$$PATH" $(PYTHON) examples/demo.py

test: all
	@$(PYTHON) utils/run_tests.py build/test

# The benchmark's own packages, on top of those in .venv.
build-bench/pyvenv.cfg: | setup
	$(PYTHON) -m venv build-bench
	realpath .venv/lib/python*/site-packages \
	  >"$$(realpath build-bench/lib/python*/site-packages)/project.pth"

build-bench/%.installed: test/Benchmark/%.txt | build-bench/pyvenv.cfg
	$(BENCH_PYTHON) -m pip install --quiet --disable-pip-version-check \
	  --only-binary :all: --requirement $<
	@touch $@

bench: all build-bench/requirements.installed
	@if build/bin/tile-launch --list-gpus >/dev/null 2>&1; then \
	  $(MAKE) --no-print-directory build-bench/requirements-gpu.installed; fi
	@PATH="$$PWD/build/bin:$$PATH" PYTHONPATH=test \
	  $(BENCH_PYTHON) -m Benchmark.speed --output build $(BENCH_ARGS)

fuzz: build-fuzz/build.ninja
	@cmake --build build-fuzz --target $(FUZZ_TARGETS:%=tilering-fuzz-%)
	$(PYTHON) test/Fuzz/fuzz.py build-fuzz $(FUZZ_TARGETS) --seconds=$(FUZZ_SECONDS)

# clang-tidy reads the generated and precompiled headers.
lint: all
	$(WITH_C_FILES) clang-format --dry-run --Werror
	$(WITH_SHELL_FILES) .venv/bin/shellcheck
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy
	$(PYTHON) utils/run_clang_tidy.py build

format: setup
	$(WITH_C_FILES) clang-format -i
	$(PYTHON) -m ruff check --select I --fix
	$(PYTHON) -m ruff format

gpu-kit: all
	PYTHONPATH=test $(PYTHON) -m harness.kit --bin build/bin --output build/gpu-kit $(KIT_ARGS)

wheel: setup
	rm -rf build-wheel/unrepaired
	$(WITH_TOOLCHAIN) CMAKE_PREFIX_PATH="$$(realpath .toolchain)" \
	  "$(WHEEL_PYTHON)" -m pip wheel . --no-deps --config-settings build-dir=build-wheel \
	  --wheel-dir build-wheel/unrepaired
	PATH="$$PWD/.venv/bin:$$PATH" auditwheel repair --wheel-dir dist build-wheel/unrepaired/*.whl

docs: build/build.ninja
	@cmake --build build --target tilering-update-docs

clean:
	rm -rf build build-bench build-fuzz build-wheel
	find python/tilering -type l -delete
