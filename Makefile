PYTHON ?= python3
BIN := .venv/bin
KERNELS := $(wildcard edge/native/*.pyx edge/native/*.pxd edge/native/*.pxi edge/native/*.h)
# Program:package pairs that the tests need from Debian.
TEST_TOOLS := faketime:faketime mosquitto:mosquitto openssl:openssl aarch64-linux-gnu-gcc:gcc-aarch64-linux-gnu qemu-aarch64:qemu-user
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
export PATH := $(CURDIR)/$(BIN):$(PATH):/usr/sbin

.PHONY: demo test lint tools clean

demo: .venv/product
	$(BIN)/catwalk demo

test: lint tools
	$(BIN)/pytest -q -n 2

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint edge/native
	$(BIN)/mypy

tools:
	@missing=$$(for pair in $(TEST_TOOLS); do command -v $${pair%:*} >/dev/null || echo $${pair#*:}; done); \
	if [ -n "$$missing" ]; then \
		$(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $$missing; \
	fi

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install -q -e '.[dev]'
	touch $@ .venv/product

clean:
	rm -rf .venv build dist *.egg-info edge/native/*.c edge/native/*.so
