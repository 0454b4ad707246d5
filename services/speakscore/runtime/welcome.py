"""What `serve` prints once it is listening."""

import shlex

from speakscore.responses.store import Store
from speakscore.runtime import demonstration
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from speakscore.tenants import keys


def welcome(store: Store, url: str, *, local: bool, terminal: bool) -> str:
    # Output that is no terminal may be a log, so a key that the operator chose stays out of it.
    shown = terminal or not store.settings.api_key
    key = keys.default_key(store.settings)
    header = (
        shlex.quote(f"Authorization: Bearer {key}")
        if shown
        else '"Authorization: Bearer $SPEAKSCORE_API_KEY"'
    )
    parts = ["-F", f"audio=@{SAMPLE}", "--form-string", f"text={SAMPLE_TEXT}", f"{url}/v1/responses?wait=120"]
    lines = [
        f"speakscore is listening on {url}",
        f"Console: {url}/console" + (f"#key={key}" if shown else ""),
        f"API reference: {url}/docs",
        f"Data: {store.settings.data_dir}",
        "",
        "Score the sample recording:",
        f"curl -sS -H {header} {shlex.join(parts)}",
    ]
    if local:
        lines += ["", f"Take the demonstration test: {demonstration.link(store, url)}"]
        lines += ["(`speakscore tests demo` makes another link.)"]
    return "\n".join(["", *lines, "", "Ctrl-C stops everything.", ""])
