"""PostgreSQL from a copy of its installation, so that dictionary files stay out of the system's folder."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from servers import UNPRIVILEGED, free_port, needs, server_folder


class Postgres(NamedTuple):
    psql: list
    dictionaries: Path

    def sql(self, script):
        done = subprocess.run(self.psql, input=script, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    def _install(self, configuration, file):
        """In place of the last, and twice over."""
        if dictionary := re.search(r"SYNONYMS = '(\w+)'", configuration):
            shutil.copyfile(file, self.dictionaries / f"{dictionary[1]}.syn")
        self.sql(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public; {configuration}\n{configuration}")

    def searching(self, exported, texts):
        """A function from a query, and whether it needs all its words, to the texts found, best first."""
        self._install(exported.configuration, exported.path)
        indexing, _, asking = exported.query.partition("SELECT docs.*")
        rows = f"json_array_elements_text($texts${json.dumps(texts)}$texts$)"
        self.sql(f"CREATE TABLE docs AS SELECT text FROM {rows} AS text; {indexing}")
        return lambda words, every=True: self.sql(
            "SELECT text" + asking.replace("'WORDS'", f"$words${words}$words${'' if every else ', false'}")
        )

    def load(self, configuration, file):
        """Install a configuration. Returns a function from texts to their lists of lexemes."""
        name = re.search(r"CREATE TEXT SEARCH CONFIGURATION (\w+)", configuration)[1]
        self._install(configuration, file)

        def lexemes(texts):
            query = f"""SELECT to_json(tsvector_to_array(to_tsvector('{name}', text)))
                FROM json_array_elements_text($texts${json.dumps(texts)}$texts$) AS text"""
            return list(map(json.loads, self.sql(query)))

        return lexemes


@contextmanager
def running():
    installed = needs(sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), "PostgreSQL")[-1].parents[1]
    shared = Path("/usr/share/postgresql", installed.name)
    with server_folder() as folder:
        # The server finds its libraries and shared files relative to its own program.
        home, share = (folder / path.relative_to("/") for path in (installed, shared))
        shutil.copytree(installed / "bin", home / "bin")
        (home / "lib").symlink_to(installed / "lib")
        shutil.copytree(shared, share, ignore=shutil.ignore_patterns("man"))

        def run(program, *arguments):
            command = [home / "bin" / program, "--pgdata", folder / "data", *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **UNPRIVILEGED)

        port = free_port()
        run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        run("pg_ctl", "--log", folder / "log", "--options", f"-h 127.0.0.1 -p {port} -k '' -F", "start")
        try:
            address = f"host=127.0.0.1 port={port} user=test dbname=postgres client_encoding=UTF8"
            yield Postgres([home / "bin/psql", "-XAtq", "-v", "ON_ERROR_STOP=1", address], share / "tsearch_data")
        finally:
            run("pg_ctl", "--mode=immediate", "stop")
