"""`udict serve` in a process of its own, as users start it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import requests


class Served:
    def __init__(self, process, port):
        self.process, self.url = process, f"http://127.0.0.1:{port}"
        self.session = requests.Session()
        self.session.trust_env = False

    def get(self, path, source="wol", target="eng", headers=None, **parameters):
        parameters |= {"from": source, "to": target}
        return self.session.get(f"{self.url}/api/{path}", params=parameters, headers=headers, timeout=60)

    def post(self, path, source="wol", target="eng", headers=None, **body):
        body |= {"from": source, "to": target}
        return self.session.post(f"{self.url}/api/{path}", json=body, headers=headers, timeout=60)

    def words(self, word, *link):
        return [entry["word"] for entry in self.get("translate", *link, word=word).json()["translations"]]


@contextmanager
def serving(home, *options, **environment):
    command = [sys.executable, "-m", "udict", "--home", home.path, "--offline", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        try:
            port = next(found[1] for line in process.stderr if (found := re.search(r"on http://\S+:(\d+)", line)))
            served = Served(process, port)
            with served.session:
                yield served
        finally:
            process.kill()
