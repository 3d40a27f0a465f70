PYTHON ?= python3
BIN := .venv/bin
ENGINE := Cargo.toml Cargo.lock pyproject.toml $(shell find rust -name '*.rs' -o -name Cargo.toml)
export PYO3_PYTHON := $(abspath $(BIN)/python)

.PHONY: run test bench

run: .venv/built
	$(BIN)/gpscape census lgp --out out/lgp
	$(BIN)/gpscape reproduce all --out out/report

test: .venv/built-dev
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo test --locked -p gpscape-core
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest gpscape._core
	$(BIN)/pytest

bench: .venv/built-bench
	$(BIN)/python benches/run.py $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/built: $(ENGINE) | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[all]'
	touch $@

.venv/built-%: $(ENGINE) | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@ .venv/built
