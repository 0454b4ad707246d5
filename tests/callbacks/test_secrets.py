import pytest
from typer.testing import CliRunner

from speakscore.cli.main import app
from speakscore.errors import SpeakscoreError
from speakscore.tenants.signing import new_secret, rotate_secret, secrets_in_force, set_secret
from speakscore.webhooks import outbox


def test_an_old_secret_signs_for_the_overlap_and_no_longer(any_store):
    with any_store.write() as conn:
        [first] = secrets_in_force(conn, "default")
        second = rotate_secret(conn, "default")
        assert secrets_in_force(conn, "default") == [second, first]
        after_a_leak = rotate_secret(conn, "default", overlap_s=0)
        assert secrets_in_force(conn, "default") == [after_a_leak]


def test_a_restart_with_the_same_setting_does_not_undo_a_rotation_but_a_new_setting_counts(any_store):
    configured, changed = new_secret(), new_secret()
    with any_store.write() as conn:
        set_secret(conn, "default", configured)
        rotated = rotate_secret(conn, "default", overlap_s=0)
        set_secret(conn, "default", configured)
        assert secrets_in_force(conn, "default") == [rotated]
        set_secret(conn, "default", changed)
        assert secrets_in_force(conn, "default") == [changed, rotated]
        set_secret(conn, "default", configured)
        assert secrets_in_force(conn, "default")[0] == configured


@pytest.mark.parametrize("secret", ["whsec_", "whsec_abcde", "пароль"])
def test_a_secret_that_cannot_sign_is_refused_without_being_quoted(store, secret):
    with store.write() as conn, pytest.raises(SpeakscoreError, match="WEBHOOK_SECRET must be"):
        set_secret(conn, "default", secret)


def test_the_commands_rotate_the_secret_and_show_and_replay_events(store):
    def run(*arguments: str) -> str:
        env = {"SPEAKSCORE_DATA_DIR": str(store.settings.data_dir)}
        return (
            CliRunner().invoke(app, ["callbacks", *arguments], env=env, catch_exceptions=False).stdout.strip()
        )

    before, rotated = run("secret"), run("rotate-secret")
    assert run("secret") == rotated != before
    with store.write() as conn:
        outbox.enqueue_document(conn, "default", "test-7", 1, "https://hooks.example/", {})
    event, subject, *_ = run("log").splitlines()[1].split()
    assert subject == "test-7"
    assert (run("replay"), run("replay", event)) == ("Events replayed: 0", "Events replayed: 1")
    with pytest.raises(SpeakscoreError, match="no callback with the id 'evt_0'"):
        run("replay", "evt_0")
