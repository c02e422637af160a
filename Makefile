PYTHON ?= python3
BIN := .venv/bin
KERNELS := $(wildcard native/*.pyx native/*.px[di] native/*.h)
# Program:package pairs that the tests need from Debian.
TEST_TOOLS := chromium:chromium faketime:faketime mosquitto:mosquitto openssl:openssl aarch64-linux-gnu-gcc:gcc-aarch64-linux-gnu qemu-aarch64:qemu-user systemd-analyze:systemd
RELEASE_TOOLS := aarch64-linux-gnu-gcc:gcc-aarch64-linux-gnu cpio:cpio depmod:kmod mcopy:mtools mke2fs:e2fsprogs \
	mkfs.vfat:dosfstools mksquashfs:squashfs-tools patchelf:patchelf sfdisk:fdisk systemd-sysusers:systemd
BOOT_TOOLS := nc.openbsd:netcat-openbsd qemu-system-aarch64:qemu-system-arm
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
export PATH := $(CURDIR)/$(BIN):$(PATH):/usr/sbin

# The cross compiler only recommends its C library.
define install
@missing=$$(for pair in $(1); do command -v $${pair%:*} >/dev/null || echo $${pair#*:}; done); \
if [ -n "$$missing" ]; then \
	$(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --install-recommends $$missing; \
fi
endef

.PHONY: demo test lint tools deb image test-boot clean

demo: .venv/product
	$(BIN)/catwalk demo --console --rounds 12

test: lint tools
	$(BIN)/pytest -q -n 2

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint native
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

tools:
	$(call install,$(TEST_TOOLS))

deb: .venv/dev
	$(call install,$(RELEASE_TOOLS))
	$(BIN)/python -m release deb

image: .venv/dev
	$(call install,$(RELEASE_TOOLS))
	$(BIN)/python -m release image $(BOARD)

test-boot: .venv/dev
	$(call install,$(TEST_TOOLS) $(RELEASE_TOOLS) $(BOOT_TOOLS))
	$(BIN)/python -m tests.boot $(SEED)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	@echo 'Installing into .venv and compiling the kernels. This takes a few minutes, once.'
	@$(BIN)/pip install -q -e '.[console]'
	touch $@

.venv/dev: pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	@echo 'Installing the test tools into .venv and compiling the kernels. This takes a few minutes, once.'
	@$(BIN)/pip install -q -e '.[dev]'
	touch $@ .venv/product

clean:
	rm -rf .venv build dist *.egg-info native/*.c native/*.so
