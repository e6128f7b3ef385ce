"""`l1seg tag`"""

from pydantic import PositiveInt

from l1seg.api.common import ColumnNames, Location, Scheduler, command, output_folder
from l1seg.io.reading import Inputs, Reader
from l1seg.io.store import Corpus
from l1seg.options import SentenceMode, TokenMode
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import prepare
from l1seg.pipelines.tagging import write_corpus
from l1seg.text.settings import TagSettings


@command
def tag(
    inputs: Inputs,
    out: Location,
    *,
    column: ColumnNames | None = None,
    encoding: str | None = None,
    sentences: SentenceMode = "auto",
    tokens: TokenMode = "auto",
    spacy_model: str | None = None,
    workers: PositiveInt | None = None,
    scheduler: Scheduler = None,
    dashboard: bool = False,
) -> Corpus:
    """Tokenise, split and tag texts into a Parquet corpus. A second run resumes the first.

    Parameters
    ----------
    inputs
        Paths, URLs, texts, records or a DataFrame.
    out
        The folder to write. A corpus that is already there is replaced.
    {shared}

    Returns
    -------
    Corpus
        It is an input to every other command, and yields a dict for each document.

    Examples
    --------
    >>> corpus = l1seg.tag("essays.csv", "corpus")
    >>> tags = next(iter(corpus))["tags"]
    """
    reader = Reader(inputs, column, encoding)
    settings = TagSettings(sentences, tokens, spacy_model)
    with Cluster(workers, scheduler, dashboard) as cluster:
        prepare(cluster, reader, effort=1)
        return write_corpus(cluster, reader, settings, output_folder(out, reader))
