"""The demo's class, copied so that a test can change it, scan it and review it."""

import csv
import shutil
import subprocess
from contextlib import contextmanager

import l1seg
from tests.helpers import COMMAND, EXAMPLE, contents

READINGS = EXAMPLE / "course/readings"
GROUP = ["Dmitri", "Elif", "Farid", "Giulia"]


class Course:
    def __init__(self, folder, copy_of=None):
        shutil.copytree(copy_of.folder if copy_of else EXAMPLE / "course", folder)
        self.folder, self.submissions, self.out = folder, folder / "submissions", folder / "report"
        self.readings = folder / "readings"

    def scan(self, **options):
        """Scan, and keep the results by author; of a student's drafts, the last one's."""
        scanned = l1seg.scan(self.submissions, self.out, sources=self.readings, **options)
        self.results = {result.author: result for result in scanned}
        return scanned

    def file_of(self, student):
        return max(self.submissions.glob(f"{student}_*"))

    def rows(self, table, student=None):
        with open(self.out / table, encoding="utf-8-sig", newline="") as file:
            return [row for row in csv.DictReader(file) if student in (None, row["author"])]

    def page_of(self, student, column="page"):
        return self.out / self.rows("essays.csv", student)[-1][column]

    def pages(self):
        """Every file of the report that a teacher opens."""
        return {
            name: data
            for name, data in contents(self.out).items()
            if name.endswith((".html", ".csv")) or name == "findings.parquet"
        }

    @contextmanager
    def review(self):
        """Run `l1seg review`, and give the overview's address."""
        command = [*COMMAND, "review", str(self.out)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as process:
            try:
                yield process.stdout.readline().strip()
            finally:
                process.terminate()
                self.review_log = process.communicate()[1]
