# Every target sets up what it needs, uv included. Only `make browser` installs system packages.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.venv-uv/bin/uv)
RUN := $(UV) run --locked --quiet
BENCHMARKS ?= scoring files interfaces evaluation publishing space serving adaptation
export ORT_DISABLE_TELEMETRY := 1
export UPDATE_DOCS ?= 0

.PHONY: run test test-fast lint browser checkpoints benchmarks quality

run: $(UV)
	@$(RUN) --no-dev dravidian-sarcasm predict examples/comments.csv

test: $(UV)
	-HF_ASSETS_CACHE=build/assets $(RUN) python -c "from dravidian_sarcasm.hub.runtime import fetch_runtime; fetch_runtime()"
	$(RUN) --all-extras pytest --numprocesses 2 --dist loadfile

test-fast: $(UV)
	$(RUN) --all-extras pytest --numprocesses 2 --dist loadfile -m "not slow"

lint: $(UV)
	$(RUN) --all-extras ruff check .
	$(RUN) --all-extras ruff format --check .
	$(RUN) --all-extras mypy
	$(RUN) --all-extras lint-imports

# For the browser tests, on Debian.
browser:
	command -v chromium || (apt-get update && apt-get install -y chromium fonts-noto-core fonts-noto-color-emoji)

checkpoints: $(UV)
	$(RUN) --all-extras dravidian-sarcasm bundle --output modeling/dravidian_sarcasm/checkpoints

benchmarks: $(UV)
	for name in $(BENCHMARKS); do $(RUN) --all-extras --group benchmarks python benchmarks/$$name.py || exit; done

quality: $(UV)
	$(RUN) --all-extras --group benchmarks python benchmarks/general.py
	$(RUN) --all-extras --group benchmarks python benchmarks/quality.py --tables task-bundled
	$(RUN) --all-extras --group benchmarks python benchmarks/context.py

.venv-uv/bin/uv:
	@$(PYTHON) -m venv .venv-uv
	@.venv-uv/bin/pip install --quiet uv
