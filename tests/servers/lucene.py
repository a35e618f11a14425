"""Lucene's analysis factories, the classes that Solr loads, in one Java process."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from servers import needs


class Lucene:
    def __init__(self, process, folder):
        self._process, self._folder = process, folder

    def _install(self, configuration, file):
        schema = Path(tempfile.mkdtemp(dir=self._folder)) / "schema.xml"
        schema.write_text(f"<schema>{configuration}</schema>", encoding="utf-8")
        for own in Path(file), *Path().glob(f"synonyms-{Path(file).name}"):
            shutil.copy(own, schema.parent)
        return schema

    def _ask(self, *cells):
        print(*cells, sep="\t", file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        assert answer, "Java stopped; its error is on stderr"
        return answer.split()

    def load(self, configuration, file):
        """Install Solr field types with their file. Returns a function from texts to their tokens under the first."""
        schema = self._install(configuration, file)
        return lambda texts: [self._ask(schema, text) for text in texts]

    def searching(self, exported, texts):
        """A function from a query, and whether it needs all its words, to the texts found, best first."""
        schema = self._install(exported.configuration, exported.path)
        return lambda words, every=True: [
            texts[int(at)] for at in self._ask(schema, "MUST" if every else "SHOULD", words, *texts)
        ]


@contextmanager
def running():
    jars = [
        jar for part in ("core", "analyzers-common") for jar in Path("/usr/share/java").glob(f"lucene-{part}-8*.jar")
    ]
    needs(len(jars) >= 2 and shutil.which("javac"), "Lucene or a JDK")
    source = Path(__file__).with_name("Analyse.java")
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", os.pathsep.join(map(str, jars)), source]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process,
    ):
        yield Lucene(process, folder)
