"""Real receivers on loopback, and a stand-in for those that speak HTTP."""

import json
import os
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.request import urlopen

from stream_app.local.process import LOOPBACK, Child, free_port
from tests.support import listens, wait_until


def program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    assert path, f"{name} is missing: apt-get install rsyslog rsyslog-openssl prometheus-alertmanager"
    return path


class Server:
    """A program that can be stopped and started again on the same port."""

    def __init__(self, directory):
        self.directory = directory
        self.port = free_port()
        self.process = None

    def start(self):
        self.process = Child(self.command(), self.directory / f"{self.port}.log")
        wait_until(self.is_ready, what=self.process.output)
        return self

    def is_ready(self):
        return listens(self.port)

    def stop(self, patience_s=0):
        if self.process:
            self.process.stop(patience_s)
            self.process = None


class Rsyslog(Server):
    """Listens on TCP, or TLS if given certificates, and on UDP."""

    def __init__(self, directory, certificates=None):
        super().__init__(directory)
        self._output = directory / "received.jsonl"
        files = driver = ""
        if certificates:
            files = f"""defaultNetstreamDriverCAFile="{certificates.ca}"
                defaultNetstreamDriverCertFile="{certificates.pem}"
                defaultNetstreamDriverKeyFile="{certificates.pem}" """
            driver = 'streamDriver.name="ossl" streamDriver.mode="1" streamDriver.authMode="x509/certvalid"'
        fields = ["msg", "app-name", "msgid", "pri"]
        properties = " ".join(f'property(outname="{name}" name="{name}" format="jsonf")' for name in fields)
        (directory / "rsyslog.conf").write_text(f"""
            global(workDirectory="{directory}" {files})
            module(load="imtcp" {driver})
            module(load="imudp")
            template(name="fields" type="list" option.jsonf="on") {{ {properties} }}
            ruleset(name="keep") {{ action(type="omfile" file="{self._output}" template="fields") }}
            input(type="imtcp" address="{LOOPBACK}" port="{self.port}" ruleset="keep")
            input(type="imudp" address="{LOOPBACK}" port="{self.port}" ruleset="keep")
        """)

    def command(self):
        return [program("rsyslogd"), "-n", "-iNONE", "-f", self.directory / "rsyslog.conf"]

    def received(self, at_least=0):
        def lines():
            return self._output.read_bytes().split(b"\n")[:-1] if self._output.exists() else []

        wait_until(lambda: len(lines()) >= at_least, what=f"{at_least} syslog messages")
        return [json.loads(line) for line in lines()]


class Alertmanager(Server):
    @property
    def url(self):
        return f"http://{LOOPBACK}:{self.port}"

    def command(self):
        config = self.directory / "alertmanager.yml"
        config.write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
        return [
            program("prometheus-alertmanager"),
            f"--config.file={config}",
            f"--storage.path={self.directory / 'alertmanager'}",
            f"--web.listen-address={LOOPBACK}:{self.port}",
            "--cluster.listen-address=",
        ]

    def firing(self):
        with urlopen(f"{self.url}/api/v2/alerts") as response:
            return json.load(response)


class Request(NamedTuple):
    method: str
    path: str
    headers: object
    body: bytes
    time_s: float


class StandIn:
    """Answers with `answer(request)`: a status, a body to send as JSON, and optionally headers."""

    def __init__(self, answer=lambda _: (200, {}), tls=None):
        self.answer = answer
        self.requests = []
        self.accepted = []
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = Request(self.command, self.path, self.headers, body, time.monotonic())
                stand_in.requests.append(request)
                status, content, *headers = stand_in.answer(request)
                if status == 200:
                    stand_in.accepted.append(body)
                self.send_response(status)
                for name, value in dict(*headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(content).encode())

            do_GET = do_PUT = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def ids(self):
        return [json.loads(body)["id"] for body in self.accepted]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
