PYTHON ?= python3
BIN := .venv/bin
# For the peer and the synthesiser of the tests and benchmarks. speakscore sets it itself.
export ORT_DISABLE_TELEMETRY := 1

.PHONY: run test lint lock wheels models bench chaos

run: .venv/.installed $(if $(findstring vosk:,$(SPEAKSCORE_RECOGNISERS)),.venv/.installed-vosk)
	$(BIN)/speakscore serve $(if $(PORT),--port $(PORT))

test: .venv/.installed-dev
	$(BIN)/speakscore prepare
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks.speed

chaos: .venv/.installed-dev
	$(BIN)/python -m benchmarks.chaos
	$(BIN)/python -m benchmarks.chaos --embedded --rounds 10

# Needs speechocean762; see docs/accuracy.md.
models: .venv/.installed-dev
	$(BIN)/python -m pip install -q torch==2.13.0
	$(BIN)/python -m recipes.silero
	$(BIN)/python -m recipes.decoder_statistics
	$(BIN)/python -m recipes.letter_to_sound
	$(BIN)/python -m recipes.pronunciation.phone_model
	$(BIN)/python -m recipes.pronunciation.classifier
	$(BIN)/python -m recipes.pronunciation.scorer
	$(BIN)/python -m recipes.en
	$(BIN)/python -m recipes.miscues
	$(BIN)/python -m recipes.blanks
	$(BIN)/python -m recipes.integrity.speaker_embedding
	$(BIN)/python -m recipes.language.tagger
	$(BIN)/python -m recipes.language.level
	$(BIN)/python -m recipes.content
	$(BIN)/python -m recipes.japanese.mora_model  # needs Open JTalk: see recipes/japanese/synthesis.py
	$(BIN)/python -m recipes.japanese.starter
	$(BIN)/python -m recipes.en_speaking

# One version of each library for every Python, so that all get what the tests ran on.
LOCK := $(BIN)/uv pip compile -q pyproject.toml --universal --python-version 3.11 --fork-strategy fewest \
	--no-header --no-annotate --extra ja --extra vosk

lock: $(BIN)/uv
	$(LOCK) --extra dev -o requirements-dev.lock
	$(LOCK) -c requirements-dev.lock -o requirements.lock

# Checks that speakscore installs from wheels alone, on each Python and platform.
PYTHONS := 3.11 3.12 3.13 3.14
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin

wheels: $(BIN)/uv
	@$(MAKE) -s -j $(foreach python,$(PYTHONS),$(PLATFORMS:%=wheels/$(python)/%))

wheels/%:
	MACOSX_DEPLOYMENT_TARGET=14.0 $(BIN)/uv pip compile -q pyproject.toml -c requirements.lock --only-binary :all: \
		--python-version $(*D) --python-platform $(*F) > /dev/null
	echo "Python $(*D) on $(*F): wheels alone"

$(BIN)/uv:
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m ensurepip > /dev/null
	$(BIN)/python -m pip install -q uv

.venv/.installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode -c requirements.lock -e .
	touch $@

.venv/.installed-vosk: .venv/.installed
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode -c requirements.lock -e '.[vosk]'
	touch $@

.venv/.installed-dev: requirements-dev.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode -r requirements-dev.lock -e .
	touch $@ .venv/.installed
