"""nginx as the TLS proxy in front of an API, with the directives of deploy/nginx-candidates.conf."""

import re
import socket

from tests.support.paths import ROOT
from tests.support.servers import Server, self_signed
from tests.support.tools import need

_TEMPORARY_FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class TlsProxy(Server):
    """Serves `upstream` under a path of its own. Without `websockets`, it drops their headers."""

    def __init__(self, upstream: str, *, websockets: bool = True) -> None:
        super().__init__()
        self.websockets = websockets
        self.url = f"https://127.0.0.1:{self.port}/speech"
        location = (
            (ROOT / "deploy/nginx-candidates.conf").read_text().replace("location /", "location /speech/")
        )
        location = location.replace("http://127.0.0.1:8000", upstream)
        if not websockets:
            location = re.sub(r"proxy_set_header .*;", "", location)
        certificate, key = self_signed(self.folder, "localhost")
        temporary = " ".join(f"{name}_temp_path {name};" for name in _TEMPORARY_FOLDERS)
        (self.folder / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                access_log access.log; {temporary}
                server {{
                    listen 127.0.0.1:{self.port} ssl;
                    ssl_certificate {certificate}; ssl_certificate_key {key};
                    {location}
                }}
            }}"""
        )

    def command(self) -> list[str]:
        return [need("nginx", "/usr/sbin/nginx"), "-p", str(self.folder), "-c", "nginx.conf", "-e", "stderr"]

    def answers(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def statuses(self, path: str) -> list[int]:
        """Those of the ended requests for a path that ends so."""
        log = (self.folder / "access.log").read_text()
        return [int(status) for status in re.findall(rf'{path}(?:\?\S*)? HTTP/1.1" (\d+)', log)]
