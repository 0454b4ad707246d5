"""Firefox, driven by Selenium. Its microphone gives a tone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from tests.support.servers import Server, eventually
from tests.support.tools import need

_PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    # Nothing but the test's own servers is to be reached.
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "toolkit.telemetry.enabled": False,
}
_READY_BUTTON = """const button = document.activeElement;
    return button.matches("button:not([aria-disabled])") && button.textContent"""


class SoundServer(Server):
    """PulseAudio with a null sink. Firefox runs no AudioContext on a machine without a sound output."""

    def command(self) -> list[str]:
        modules = [
            f"module-native-protocol-unix auth-anonymous=1 socket={self.folder}/socket",
            "module-null-sink",
        ]
        program = ["env", f"HOME={self.folder}", f"XDG_RUNTIME_DIR={self.folder}", need("pulseaudio")]
        return [*program, "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]

    def answers(self) -> bool:
        return (self.folder / "socket").exists()


class Firefox(webdriver.Firefox):
    def shows(self, text: str) -> None:
        eventually(lambda: text in self.execute_script("return document.body.innerText"))

    def press(self, label: str) -> None:
        """Press a button by keyboard alone, so it must have the focus already."""
        eventually(lambda: self.execute_script(_READY_BUTTON) == label)
        ActionChains(self).send_keys(Keys.ENTER).perform()


@contextmanager
def firefox() -> Iterator[Firefox]:
    options = webdriver.FirefoxOptions()
    options.binary_location = need("firefox-esr", "firefox")
    options.accept_insecure_certs = True
    options.add_argument("-headless")
    options.preferences.update(_PREFERENCES)
    with SoundServer() as sound:
        env = os.environ | {"PULSE_SERVER": f"unix:{sound.folder}/socket"}
        with Firefox(options, webdriver.FirefoxService(need("geckodriver"), env=env)) as browser:
            yield browser
