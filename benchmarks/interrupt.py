"""Seconds from Ctrl-C to the end of each long command on the German corpus: the worst of several moments."""

import shutil
import signal
import subprocess
import time

from harness import data, index_of, markdown, morphindex, plain_text, work

MOMENTS = 0.1, 0.7, 1.5, 3, 5, 8, 12  # seconds after the start
FOLDER = work("interrupted")
COMMANDS = {
    "ingest": ["ingest", plain_text("en-1")],
    "harvest --from files": ["harvest", "--rare", 3, "--from", "files", "--path", plain_text("en-1")],
    "remove": ["remove", plain_text("de")],
    "sweep": ["sweep", data("wordsim", "de", "wortpaare65.gold.pos.txt")],
    "materialize neighbourhoods": ["materialize", "neighbourhoods", "--measure", "similarity"],
    "materialize vectors": ["materialize", "vectors"],
    "export": ["export", "--to", "opensearch", "--out", FOLDER / "stems.txt"],
    "report": ["report", "--out", FOLDER / "report.html"],
    "sql, over all pairs": ["sql", "FROM dice ORDER BY dice DESC LIMIT 10"],
    "check": ["check"],
    "compact": ["compact"],
}


def delays(arguments):
    for moment in MOMENTS:
        shutil.rmtree(FOLDER, ignore_errors=True)
        FOLDER.mkdir()
        index = shutil.copy(index_of("de"), FOLDER)
        with subprocess.Popen(
            morphindex(*arguments, "--db", index),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as process:
            time.sleep(moment)
            if process.poll() is not None:
                return
            started = time.perf_counter()
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate()[1]
        yield time.perf_counter() - started, [path.name for path in FOLDER.iterdir() if path.is_dir()]


if __name__ == "__main__":
    rows = []
    for name, arguments in COMMANDS.items():
        seconds, left = zip(*delays(arguments), strict=True)
        rows.append([f"`{name}`", len(seconds), max(seconds), sum(map(len, left))])
    print(markdown(["Command", "Interruptions", "Longest wait", "Folders left"], rows))
