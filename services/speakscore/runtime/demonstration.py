"""The demonstration test. It has a tenant of its own, without a key, so no real bank draws its items."""

from contextlib import suppress
from pathlib import Path

from speakscore.errors import Conflict
from speakscore.items import banks
from speakscore.items.bank_file import read_bank
from speakscore.languages import get_language
from speakscore.responses.store import Store
from speakscore.sittings.links import candidate_link
from speakscore.tenants import queries as tenants
from speakscore.workflow import sitting_intake
from speakscore.workflow.sitting_intake import Enrolment

TENANT = "demonstration"
BANK = Path(__file__).parent / "demonstration_bank" / "bank.yaml"
JAPANESE_BANK = BANK.with_name("ja.yaml")


def link(store: Store, service_url: str, form: str = "adaptive", language: str = "en") -> str:
    bank, prefix = {"en": (BANK, ""), "ja": (JAPANESE_BANK, "ja-")}[get_language(language).code]
    with store.write() as conn, suppress(Conflict):
        tenants.add(conn, TENANT)
    banks.import_bank(store, TENANT, read_bank(bank))
    _, token = sitting_intake.start(store, TENANT, Enrolment(prefix + form))
    return candidate_link(service_url, token)
