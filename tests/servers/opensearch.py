"""A one-node OpenSearch from the folder $MORPHINDEX_OPENSEARCH. Tests get it from the `opensearch` fixture."""

import json
import os
import shutil
import subprocess
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx

from servers import UNPRIVILEGED, free_port, hand_over, needs, server_folder

_START_SECONDS = 400


class OpenSearch(NamedTuple):
    url: str
    http: httpx.Client
    config: Path  # `rules_path` and the like are relative to this folder

    def call(self, method, path, body=None):
        response = self.http.request(method, f"{self.url}/{path}", json=body)
        assert response.is_success, response.text
        return response.json()

    def create(self, settings, file=None):
        """Create an index, after installing the file that its settings name. Returns the index's name."""
        if file:
            shutil.copy(file, self.config / "analysis")
        index = uuid.uuid4().hex
        self.call("PUT", index, settings)
        return index

    def load(self, configuration, file):
        """Install settings. Returns a function from texts to their tokens under the first analyser."""
        settings = json.loads(configuration)
        index, (analyser, *_) = self.create(settings, file), settings["settings"]["analysis"]["analyzer"]

        def tokens(text):
            answer = self.call("POST", f"{index}/_analyze", {"analyzer": analyser, "text": text})
            return [token["token"] for token in answer["tokens"]]

        return lambda texts: list(map(tokens, texts))

    def searching(self, exported, texts):
        """A function from a query, and whether it needs all its words, to the texts found, best first."""
        index = self.create(json.loads(exported.configuration), exported.path)
        for text in texts:
            self.call("POST", f"{index}/_doc?refresh=true", {"text": text})

        def search(words, every=True):
            query = exported.query.replace('"or"', '"and"' if every else '"or"').replace('"WORDS"', json.dumps(words))
            hits = self.call("POST", f"{index}/_search", json.loads(query))["hits"]["hits"]
            return [hit["_source"]["text"] for hit in hits]

        return search


@contextmanager
def running():
    prefix = Path(needs(os.environ.get("MORPHINDEX_OPENSEARCH"), "OpenSearch", "make test-opensearch")).resolve()
    home = prefix / "libexec/opensearch"
    with server_folder() as folder, httpx.Client(timeout=120, trust_env=False) as http:
        port = free_port()
        server = OpenSearch(f"http://127.0.0.1:{port}", http, folder / "config")
        _configure(home, folder, port)
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": prefix / "lib/jvm",
            "OPENSEARCH_PATH_CONF": server.config,
            "OPENSEARCH_TMPDIR": folder / "tmp",
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        log = folder / "output.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [home / "bin/opensearch"], cwd=folder, env=environment, stdout=output, stderr=output, **UNPRIVILEGED
            )
        try:
            _await(server, process, log)
            yield server
        finally:
            process.kill()
            process.wait()


def _configure(home, folder, port):
    shutil.copytree(home / "config", folder / "config")
    for name in "config/analysis", "data", "logs", "tmp":
        (folder / name).mkdir()
    settings = {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port(),
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    (folder / "config/opensearch.yml").write_text(json.dumps(settings))  # JSON is YAML
    options = folder / "config/jvm.options"
    options.write_text(options.read_text().replace("logs/", f"{folder}/logs/").replace("=data", f"={folder}/data"))
    hand_over(folder)


def _await(server, process, log):
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if server.http.get(f"{server.url}/_cluster/health?wait_for_status=yellow").is_success:
                return
        time.sleep(0.5)
    raise RuntimeError(f"OpenSearch did not start:\n{log.read_text()[-3000:]}")
