"""`Library`, the one façade."""

import datetime
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from casekin.backend.embedded import FORMAT, KBERT, EmbeddedBackend, is_library
from casekin.backend.store import HYPERNYMS, Store
from casekin.chosen import SIGNAL_OF, Chosen
from casekin.comparing import compare
from casekin.consulting import QueryReader, connect, read_library
from casekin.errors import InputError, LibraryError
from casekin.generation import Refresh
from casekin.graph import edges
from casekin.graph.knowledge import knowledge_graph
from casekin.ingest import prompting
from casekin.ingest.columns import Columns
from casekin.ingest.files import File, walk
from casekin.ingest.reading import read_documents
from casekin.ingest.recognising import recognise
from casekin.intake import Intake, take_statutes
from casekin.pinning import Generations, jurisdiction_in, law_in
from casekin.records import (
    Article,
    Case,
    Comparison,
    Extraction,
    Filters,
    InferredProvision,
    Outcome,
    Progress,
    Provision,
    Ranking,
    SearchResult,
    TrainingReport,
    listed,
    silent,
)
from casekin.rerank.fusion import SIGNALS, usual_weights
from casekin.searching import Searcher
from casekin.settings import Device, Encoding, Hardware, PathLike, Training

DEFAULT_K = 10


class Library:
    """A folder of judgments, with the models that they taught. Threads may share one."""

    def __init__(self, backend: EmbeddedBackend, ask_llm: bool, hardware: Hardware) -> None:
        """Use `Library.open`."""
        self._backend = backend
        self._chosen = Chosen(backend, hardware)
        self._query_reader = QueryReader() if ask_llm else None
        self._generations = Generations(backend, self._chosen)

    @classmethod
    def open(
        cls,
        folder: PathLike,
        *,
        create: bool = False,
        ask_llm: bool = False,
        device: Device = "auto",
        batch_size: int = Hardware.batch_size,
    ) -> Self:
        """With `ask_llm`, queries are sent to the LLM with which the library was built.

        A transformer runs on `device`, and takes `batch_size` texts at a time.
        """
        hardware = Hardware(device, batch_size)
        path = Path(os.path.abspath(os.path.expanduser(folder)))
        if create:
            EmbeddedBackend.create(path)
        return cls(EmbeddedBackend(path), ask_llm, hardware)

    def copy(self, folder: PathLike) -> "Library":
        """Copy the library to a new folder, while nothing is changing it, and open the copy."""
        hardware = self._chosen.hardware
        return Library(self._backend.copy(Path(os.path.abspath(folder))), False, hardware)

    def close(self) -> None:
        self._generations.latest = None
        self._backend.close()
        if self._query_reader:
            self._query_reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._backend.reading() as store:
            return store.count()

    def add(
        self,
        *paths: PathLike,
        statutes: PathLike | Iterable[PathLike] = (),
        columns: Columns | None = None,
        retrain: bool = False,
        encoder: str | Encoding | None = None,
        llm: str | None = None,
        llm_model: str | None = None,
        progress: Progress = silent,
    ) -> list[Outcome]:
        """Read judgments and statutes from files, folders and zips, all in one transaction.

        Returns an outcome for each judgment, and for each input that was refused. The models
        are trained again if the statutes changed, if the library has outgrown them, or on request.
        `encoder` names a transformer, or `static`, and the library keeps to it from then on.
        `llm` is the URL of an OpenAI-compatible server, which then reads all the cases.
        """
        collections = [statutes] if isinstance(statutes, str | os.PathLike) else list(statutes)
        columns = columns or Columns()
        with (
            self._backend.writing() as store,
            connect(llm, llm_model, self._backend.folder) as client,
        ):
            if not store.count() and not store.count_articles()[0]:
                found = recognise(_files(paths), _files(collections), columns)
                store.set_state("jurisdiction", found)
            law = law_in(store)
            encoding = Encoding(encoder) if isinstance(encoder, str) else encoder
            reencode = encoding is not None and self._chosen.choose_encoder(store, encoding)
            outcomes: list[Outcome] = []
            for collection in collections:
                progress("Reading statutes", 0, None)
                changed_acts, refusals = take_statutes(store, law, _files([collection]))
                retrain |= changed_acts > 0
                outcomes += refusals
            intake = Intake(store, law)
            for file in _files(paths):
                for outcome in intake.take(file.source, read_documents(file, columns)):
                    outcomes.append(outcome)
                    progress("Reading judgments", len(outcomes), None)
            changed = any(outcome.status in ("added", "replaced") for outcome in outcomes)
            refresh = self._refresh(store, progress)
            if client:
                changed |= read_library(client, store, law, progress)
                refresh = replace(refresh, reword=partial(prompting.describe, client))
            if retrain or changed or reencode:
                refresh.run(retrain=retrain, reencode=reencode)
            if client:
                report = {"url": client.url, "model": client.model, "counts": client.counts}
                store.set_state("llm", report)
        return outcomes

    def remove(self, *ids: str) -> None:
        """Remove all of these cases, or, if an id is unknown, none."""
        with self._backend.writing() as store:
            for case_id in dict.fromkeys(ids):
                store.remove(case_id)
            self._refresh(store, silent).run()

    def train(
        self,
        *,
        hold_out: Collection[str] = (),
        graph: str = edges.WHOLE,
        drop: Collection[Literal["kbert", "hypernyms", "reranker", "fusion"]] = (),
        progress: Progress = silent,
    ) -> None:
        """Train the default models afresh. Held-out cases teach nothing, and are still found.

        `graph` names the last layer to use: citations, hierarchy, elements, paths or llm.
        `drop` names what `fine_tune` added that the library is to do without.
        """
        if graph not in edges.LAYERS:
            raise InputError(f"graph must be one of {', '.join(edges.LAYERS)}, not {graph!r}")
        with self._backend.writing() as store:
            for name in listed(drop):
                if name in SIGNAL_OF:
                    self._chosen.drop_pair_model(store, name)
                elif name in (KBERT, HYPERNYMS):
                    store.set_state(name, None)
                else:
                    raise InputError(
                        f"only kbert, hypernyms, reranker and fusion can be dropped, not {name!r}"
                    )
            refresh = self._refresh(store, progress)
            refresh.run(retrain=True, hold_out=listed(hold_out), layer=graph)

    def fine_tune(
        self, training: Training, *, hold_out: Collection[str] = (), progress: Progress = silent
    ) -> TrainingReport:
        """Train a transformer or a reranker, from any checkpoint. The library stays free."""
        from casekin.teaching.course import prepare  # takes seconds to import

        with self._searcher() as searcher:
            teach = prepare(training, searcher, self._chosen, set(listed(hold_out)), progress)
        taught = teach()
        if taught.report.used or taught.is_kept:
            with self._backend.writing() as store:
                taught.adopt(self._refresh(store, progress))
            taught.checkpoint.unlink(missing_ok=True)
        return taught.report

    def get(self, case_id: str) -> Case:
        with self._backend.reading() as store:
            return store.case(case_id)

    def original(self, case_id: str) -> str:
        """A case's text as it was read from its file, before it was normalised."""
        with self._backend.reading() as store:
            return store.original(case_id)

    def ids(self) -> list[str]:
        with self._backend.reading() as store:
            return store.ids()

    def cases(self) -> Iterator[Case]:
        """Every case, by ascending id."""
        with self._backend.reading() as store:
            yield from map(store.case, store.ids())

    def article(self, provision: Provision, on: datetime.date | None) -> Article | None:
        """The article that a judgment of that day means, if that numbering is loaded."""
        with self._backend.reading() as store:
            editions = store.articles(provision.act, provision.article)
            return law_in(store).article_in_force(provision, on, editions)

    def articles(self, act: str) -> list[Article]:
        """Those of every loaded edition of an act."""
        with self._backend.reading() as store:
            return store.articles(act)

    def graph(self, *, progress: Progress = silent) -> edges.Graph:
        """The knowledge graph of all the cases, as a networkx `MultiDiGraph`, built on request."""
        with self._backend.reading() as store:
            ids = store.ids()

            def extracted() -> Iterator[tuple[Case, Extraction]]:
                for done, case_id in enumerate(ids, start=1):
                    yield store.case(case_id), store.extraction(case_id)
                    progress("Building the graph", done, len(ids))

            return knowledge_graph(extracted(), store, law_in(store))

    def search(
        self,
        query: str | Case,
        *,
        k: int | None = None,
        filters: Filters | None = None,
        within: Sequence[str] | None = None,
        assume: Sequence[str] = (),
        exclude: Sequence[str] = (),
        rerank: bool | None = None,
    ) -> SearchResult:
        """The cases most like these facts, or like this case, with passages and reasons.

        `k` is 10 by default, or all of `within`, which names the only cases to rank.
        `assume` and `exclude` correct the inferred law with provisions, charges or causes.
        `rerank` is None to use the library's reranker only if it won its validation.
        """
        with self._searcher(rerank) as searcher:
            question = searcher.question(query, listed(assume), listed(exclude))
            ranking = searcher.rank(question, *_scope(k, filters, within), SIGNALS)
            return searcher.result(question, ranking)

    def rank(
        self,
        query: str | Case,
        *,
        k: int | None = None,
        filters: Filters | None = None,
        within: Sequence[str] | None = None,
        signals: Collection[str] = SIGNALS,
        rerank: bool | None = None,
    ) -> Ranking:
        """The order that `search` gives, without its explanations; or that of fewer signals."""
        if rerank is None and set(listed(signals)) != set(SIGNALS):
            rerank = False
        with self._searcher(rerank) as searcher:
            question = searcher.question(query, (), ())
            return searcher.rank(question, *_scope(k, filters, within), listed(signals))

    def compare(self, a: str | Case, b: str | Case, c: str | Case | None = None) -> Comparison:
        """How like `a` is `b`, and which of `b` and `c` is the closer. Each is a text or a case."""
        with self._searcher(rerank=True, if_trained=True) as searcher:
            return compare(searcher, a, [b] if c is None else [b, c])

    def statutes(self, facts: str, *, k: int = 5) -> tuple[InferredProvision, ...]:
        """The substantive provisions that probably apply, best first."""
        with self._searcher() as searcher:
            return searcher.statutes(facts, _positive(k))

    def info(self) -> dict[str, Any]:
        """The library's size, and what its models were trained on."""
        with self._generations.pinned(with_chosen=False) as (store, generation):
            acts, articles = store.count_articles()
            llm = store.state("llm")
            models = generation and {
                "name": store.state("models"),
                **self._chosen.describe(store),
                "trained_on": generation.models.trained_on,
                "cases_since_training": store.state("since_training")["cases"],
            }
            return {
                "library": str(self._backend.folder),
                "format": FORMAT,
                "jurisdiction": jurisdiction_in(store),
                "cases": store.count(),
                "acts": acts,
                "articles": articles,
                "models": models,
                "weights": usual_weights(law_in(store)),
                "llm": llm and llm | {"cases": store.count_read_by_llm()},
            }

    @contextmanager
    def _searcher(
        self, rerank: bool | None = False, if_trained: bool = False
    ) -> Iterator[Searcher]:
        with self._generations.pinned(with_chosen=True, rerank=rerank) as (store, generation):
            if generation is None:
                raise LibraryError(
                    f"the library at {self._backend.folder} holds no cases; "
                    "add some with `casekin ingest`"
                )
            if rerank and not (generation.reranker or if_trained):
                raise LibraryError(
                    f"the library at {self._backend.folder} has no reranker; "
                    "train one with `casekin train reranker`"
                )
            reader = self._query_reader
            ask = partial(reader.read, store.state("llm")) if reader else None
            yield Searcher(store, generation, law_in(store), ask)

    def _refresh(self, store: Store, progress: Progress) -> Refresh:
        return Refresh(self._backend, store, law_in(store), self._chosen, progress)


def _files(paths: Iterable[PathLike]) -> Iterator[File]:
    return walk(map(Path, paths), is_library)


def _scope(
    k: int | None, filters: Filters | None, within: Sequence[str] | None
) -> tuple[int, Filters, Sequence[str] | None]:
    pool = None if within is None else listed(within)
    default = DEFAULT_K if pool is None else len(pool)
    return default if k is None else _positive(k), filters or Filters(), pool


def _positive(k: int) -> int:
    if k < 1:
        raise InputError(f"k must be 1 or more, not {k}")
    return k
