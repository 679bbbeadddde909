"""`Library`, the one façade."""

import copy
import datetime
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, get_args

from casekin.backend.backup import copy_folder, write_zip
from casekin.backend.folder import Folder
from casekin.backend.formats import FORMAT
from casekin.core.checks import Check
from casekin.core.errors import InputError, UnknownProvisionError
from casekin.core.manifest import MODELS, OPTIONAL, QUESTIONS
from casekin.core.messages import Message
from casekin.core.paths import path_of, writing
from casekin.core.query import SIGNALS, Filters, Grouping, Order, Query
from casekin.core.records import (
    Article,
    Case,
    IngestStatus,
    Outcome,
    Progress,
    Provision,
    Ranking,
    day_of,
    listed,
    silent,
)
from casekin.core.results import (
    Comparison,
    History,
    InferredProvision,
    Links,
    Listing,
    SearchResult,
    Successor,
    TrainingReport,
)
from casekin.core.scratch import scratch_folder
from casekin.core.settings import Cluster, Device, Droppable, Encoding, Hardware, PathLike, Training
from casekin.core.statistics import Statistics
from casekin.graph import edges
from casekin.index import snapshot
from casekin.index.builder import Builder
from casekin.index.changing import changing
from casekin.index.erasure import Erasure, Removal
from casekin.index.fields import SCHEMA
from casekin.index.lookup import find_case
from casekin.index.migration import migrate
from casekin.index.model_store import ModelStore
from casekin.index.sample import shuffled_ids
from casekin.index.snapshot import Snapshot
from casekin.index.whole_graph import whole_graph
from casekin.ingest.columns import Columns
from casekin.ingest.llm_pass import QueryReader, connect
from casekin.ingest.log import IngestLog
from casekin.ingest.pipeline import Ingest
from casekin.law import legal_system
from casekin.law.doubts import doubts
from casekin.search import browsing, checking, hits
from casekin.search.comparison import compare
from casekin.search.history import histories, links
from casekin.search.searcher import Searcher

Answer = TypeVar("Answer")


class Library:
    """A folder of judgments, with the models that were trained on them. Threads may share one."""

    def __init__(self, folder: Path, ask_llm: bool, hardware: Hardware) -> None:
        """Use `Library.open`."""
        self._folder = Folder(folder, SCHEMA, hardware.device)
        self._models = ModelStore(folder, hardware)
        self._query_reader = QueryReader() if ask_llm else None
        self._snapshot: Snapshot | None = None

    @classmethod
    def open(
        cls,
        folder: PathLike,
        *,
        create: bool = False,
        ask_llm: bool = False,
        device: Device = "auto",
        batch_size: int | None = None,
    ) -> Self:
        """With `ask_llm`, queries are sent to the LLM with which the library was built.

        A transformer runs on `device`, and takes `batch_size` texts at a time: by default, as
        many as suit the device's memory.
        """
        hardware = Hardware(device, batch_size)
        path = Path(os.path.abspath(path_of(folder)))
        if create:
            Folder.create(path)
        library = cls(path, ask_llm, hardware)
        if library._folder.format < FORMAT:
            library._folder.migrate(partial(migrate, model_store=library._models))
        library._folder.check()
        return library

    def copy(self, folder: PathLike) -> "Library":
        """Copy the library to a new folder as it is now, and open the copy.

        The copy is embedded, wherever this library's cases are.
        """
        path = Path(os.path.abspath(path_of(folder)))
        # A cluster has no snapshots, so its writers are kept out meanwhile.
        with (
            self._writing(silent)
            if self._read(lambda s: s.store.manifest.cluster)
            else nullcontext()
        ):
            copy_folder(self._folder, path)
            copied = Library(path, False, self._models.hardware)
            copied._move(None, silent)
        return copied

    def backup(self, file: PathLike) -> None:
        """Write such a copy to a new zip file. Unpacked into a folder, it is a library."""
        if os.path.lexists(path := path_of(file)):
            raise InputError(Message("file_exists", file=path))
        with writing(path), scratch_folder(path.parent) as scratch:
            with self.copy(scratch / "library") as copied:
                copied._folder.compact()  # this one's erasure may be unfinished
            write_zip(scratch / "library", scratch / "zip")
            (scratch / "zip").replace(path)

    def push(self, cluster: str | Cluster, *, progress: Progress = silent) -> None:
        """Move the cases to a cluster, and keep them there; or say where their cluster now is."""
        self._move(Cluster(cluster) if isinstance(cluster, str) else cluster, progress)

    def share(self, folder: PathLike, *, progress: Progress = silent) -> None:
        """Write a loader's folder, from which another machine can add cases to this cluster."""
        with self._writing(progress) as builder:
            manifest = builder.store.manifest
            if manifest.loader or not manifest.search_index:
                raise InputError(Message("cannot_share"))
            manifest.loaders += 1
            builder.update(wait=True)
        copy_folder(self._folder, path := Path(os.path.abspath(path_of(folder))))
        with closing(Folder(path, SCHEMA, "cpu")) as copied:
            copied.make_loader(manifest.loaders)

    def close(self) -> None:
        self._models.close()
        self._folder.close()
        if self._query_reader:
            self._query_reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._read(lambda s: s.store.cases.count())

    @property
    def jurisdiction(self) -> str:
        """`china` or `india`."""
        return self._read(lambda s: s.law.JURISDICTION)

    def read(self, work: Callable[["Library"], Answer]) -> Answer:
        """Let several questions see one state of the library, whatever is written meanwhile.

        `work` is given a library to ask. It may be called again, so it should change nothing.
        """

        def pinned(snapshot: Snapshot) -> Answer:
            view = copy.copy(self)
            view._snapshot = snapshot
            return work(view)

        return self._read(pinned)

    def add(
        self,
        *paths: PathLike,
        statutes: PathLike | Iterable[PathLike] = (),
        columns: Columns | None = None,
        retrain: bool = False,
        train: bool = True,
        replace: bool = False,
        encoder: str | Encoding | None = None,
        llm: str | None = None,
        llm_model: str | None = None,
        on_outcome: Callable[[Outcome], object] | None = None,
        on_act: Callable[[str, IngestStatus], object] | None = None,
        progress: Progress = silent,
    ) -> list[Outcome]:
        """Read judgments and statutes from files, folders and zips, all in one transaction.

        Returns an outcome for each judgment, and for each input that was refused; or, to save
        memory, gives each to `on_outcome` once all are stored. The models are trained again if
        the statutes changed, if the library has outgrown them, or on request. With `train=False`
        the first two wait for the next `add`, which may have no paths.
        A statute's file has an outcome, without an id, only if it is refused or has a note;
        `on_act` is told the name of each act, and whether it was added, replaced or unchanged.
        With `replace`, a judgment takes the place of a stored one of its court, number and form.
        `encoder` names a transformer, or `static`, and the library keeps to it from then on.
        `llm` is the URL of an OpenAI-compatible server, which then reads all the cases.
        """
        collections = [statutes] if isinstance(statutes, str | os.PathLike) else list(statutes)
        encoding = Encoding(encoder) if isinstance(encoder, str) else encoder
        ingest = Ingest(paths, collections, columns or Columns(), encoding, retrain, replace, train)
        with closing(IngestLog()) as log:
            with (
                self._writing(progress) as builder,
                connect(llm, llm_model, self._folder.folder) as client,
            ):
                ingest.run(builder, client, log)
            kept: list[Outcome] = []
            for outcome in log:
                (on_outcome or kept.append)(outcome)
            if on_act:
                for act, status in log.acts.items():
                    on_act(act, status)
        return kept

    def remove(self, *ids: str) -> Removal:
        """Erase all of these cases, each named as for `get`; or, if one is not found, none.

        With no case, it finishes an erasure that a reader or a kill has held up.
        """
        names, erasure = listed(ids), Erasure(self._folder)
        with changing(self._folder, self._models, silent, erasure) as builder:
            known, now = builder.store.present(names), Snapshot(builder.store, self._models)
            found = tuple(dict.fromkeys(n if n in known else find_case(n, now).id for n in names))
            for case_id in found:
                builder.store.cases.remove(case_id)
            if found:
                builder.update(wait=True)
        return replace(erasure.result, ids=found)

    def train(
        self,
        *,
        hold_out: Collection[str] = (),
        graph: str = edges.WHOLE,
        progress: Progress = silent,
    ) -> None:
        """Train the default models afresh. Held-out cases are not trained on, and are still found.

        `graph` names the last layer to use: citations, hierarchy, elements, paths or llm.
        Both settings hold for every later retraining, until this is called again.
        """
        if graph not in edges.LAYERS:
            raise InputError(f"graph must be one of {', '.join(edges.LAYERS)}, not {graph!r}")
        with self._writing(progress) as builder:
            store = builder.store
            store.hold_out(listed(hold_out))
            store.manifest.graph_layer = graph
            if store.cases.count():
                shuffled_ids(store, 1, store.held_out())
            builder.update(retrain=True)

    def fine_tune(
        self, training: Training, *, hold_out: Collection[str] = (), progress: Progress = silent
    ) -> TrainingReport:
        """Train a transformer or a reranker, from any checkpoint. The library stays free."""
        from casekin.training.preparation import prepare  # takes seconds to import

        held = set(listed(hold_out))
        trained = self._search(lambda s: prepare(training, s, held, progress, self._search))()
        if trained.report.used or trained.is_kept:
            with self._writing(progress) as builder:
                trained.adopt(builder)
            trained.checkpoint.unlink(missing_ok=True)
        return trained.report

    def drop(self, model: Droppable, *, progress: Progress = silent) -> bool:
        """Do without a model that `fine_tune` added. Returns whether the library had it."""
        if model not in get_args(Droppable):
            raise InputError(
                f"model must be one of {', '.join(get_args(Droppable))}, not {model!r}"
            )
        with self._writing(progress) as builder:
            manifest = builder.store.manifest
            if model != "hypernyms":
                had = self._models.drop(manifest, model)
                if had and model == QUESTIONS:
                    builder.index_articles()
                return had
            if had_tree := bool(manifest.hypernyms):  # the default models have learnt from it
                manifest.hypernyms = {}
                builder.update(retrain=True)
            return had_tree

    def get(self, case_id: str) -> Case:
        """By its id, or by a case number that it alone has, however the brackets are typed."""
        return self._read(partial(find_case, case_id))

    def original(self, case_id: str) -> str:
        """A case's text as it was read from its file, before it was normalised."""
        return self._read(
            lambda s: next(s.store.cases.originals(_case(case_id, s).id)).document.text
        )

    def ids(self) -> list[str]:
        return self._read(lambda s: list(s.store.cases.ids()))

    def cases(self, filters: Filters | None = None, *, sort: Order = "id") -> Iterator[Case]:
        """Those that pass the filters: by id, or the latest, highest or heaviest first."""
        with ExitStack() as stack:
            now = self._snapshot or Snapshot(
                stack.enter_context(self._folder.reading()), self._models
            )
            if filters or sort != "id":
                yield from browsing.cases(Searcher(now), filters or Filters(), sort)
            else:
                yield from now.store.cases.read()

    def article(self, provision: Provision | str, on: datetime.date | None) -> Article | None:
        """The article that a judgment of that day means, if that numbering is loaded."""
        named, day = Provision.parse(str(provision)), on and day_of(on)
        return self._search(lambda searcher: searcher.provisions.article(named, day))

    def articles(self, act: str) -> list[Article]:
        """Those of every loaded edition of an act."""
        return self._read(lambda s: s.store.statutes.articles(act))

    def graph(self, *, progress: Progress = silent) -> edges.Graph:
        """The knowledge graph of all the cases, as a networkx `MultiDiGraph`, built on request."""
        return self._read(lambda s: whole_graph(s, progress))

    def search(
        self,
        query: str | Case | None = None,
        *,
        issue: str | None = None,
        k: int | None = None,
        filters: Filters | None = None,
        within: Sequence[str] | None = None,
        assume: Sequence[str | Provision] = (),
        exclude: Sequence[str | Provision] = (),
        rerank: bool | None = None,
        as_of: datetime.date | None = None,
    ) -> SearchResult:
        """The cases most like these facts, or like this case, with passages and reasons.

        `issue` is a point of law, sought in the issues and reasoning; it may be the whole query.
        `k` is 10 by default, or all of `within`, which names the only cases to rank.
        `assume` and `exclude` correct the inferred law with provisions, charges or causes.
        `rerank` is None to use the library's reranker only if it won its validation.
        `as_of` is the day whose law is meant: today, by default.
        """
        asked = _query(query, issue, k, filters, within, assume, exclude, rerank)
        return self.answer(replace(asked, as_of=as_of))

    def prepare(self, queries: Sequence[str]) -> None:
        """Let any transformers read these queries in batches, before each is asked."""
        self._search(lambda searcher: searcher.prepare(queries))

    def answer(self, query: Query) -> SearchResult:
        """`search`, for a query that is already built."""
        return self._search(
            lambda searcher: hits.answer(
                searcher, query, searcher.analyse(query, with_articles=True)
            ),
            query.as_of,
        )

    def rank(
        self,
        query: str | Case,
        *,
        issue: str | None = None,
        k: int | None = None,
        filters: Filters | None = None,
        within: Sequence[str] | None = None,
        assume: Sequence[str | Provision] = (),
        exclude: Sequence[str | Provision] = (),
        signals: Collection[str] = SIGNALS,
        rerank: bool | None = None,
    ) -> Ranking:
        """The order that `search` gives before it groups instances; or that of fewer signals."""
        if rerank is None and set(listed(signals)) != set(SIGNALS):
            rerank = False
        asked = _query(query, issue, k, filters, within, assume, exclude, rerank)
        asked = replace(asked, signals=listed(signals))
        return self._search(lambda searcher: searcher.rank(asked, searcher.analyse(asked)))

    def facets(self, filters: Filters | None = None) -> dict[str, dict[str, int]]:
        """How many of the cases that pass the filters have each value of a field, most first."""
        return self._search(lambda searcher: browsing.facets(searcher, filters or Filters()))

    def browse(
        self,
        filters: Filters | None = None,
        *,
        sort: Order = "id",
        offset: int = 0,
        limit: int = 50,
    ) -> Listing:
        """A page of `cases`, with how many there are in all."""
        return self._search(
            lambda s: browsing.listing(s, filters or Filters(), sort, offset, limit)
        )

    def statistics(
        self, query: Query | Filters | None = None, *, by: Grouping | None = None
    ) -> Statistics:
        """What courts did in the cases that pass some filters, or in those most like a query."""
        asked = query if isinstance(query, Query) else Query(filters=query or Filters())
        return self._search(lambda searcher: browsing.sum_up(searcher, asked, by), asked.as_of)

    def doubts(self) -> Iterator[tuple[Case, tuple[Message, ...]]]:
        """The cases that may have been misread, each with the causes."""
        law = legal_system(self.jurisdiction)
        return ((case, found) for case in self.cases() if (found := tuple(doubts(case, law))))

    def compare(
        self,
        a: str | Case,
        b: str | Case,
        c: str | Case | None = None,
        *,
        rerank: bool | None = None,
    ) -> Comparison:
        """How like `a` is `b`, and which of `b` and `c` is closer: each facts, a case or an id."""
        return self._search(lambda s: compare(s, a, [b] if c is None else [b, c], rerank))

    def statutes(
        self,
        facts: str,
        *,
        k: int | None = None,
        kind: str | None = None,
        as_of: datetime.date | None = None,
    ) -> tuple[InferredProvision, ...]:
        """The provisions that probably apply, best first; or the one that `facts` names.

        By default up to five that have a fair chance. With `k`, so many, if any law fits at all.
        `kind` says that the matter is criminal, civil or administrative.
        """
        return self._search(
            lambda searcher: hits.statutes(searcher, facts, Query(k=k).k, kind), as_of
        )

    def provision(
        self, name: Provision | str, *, as_of: datetime.date | None = None
    ) -> InferredProvision:
        """A provision by any of its names, with the articles and cases that refer to it."""

        def work(searcher: Searcher) -> InferredProvision:
            if named := searcher.provisions.named(str(name)):
                return searcher.provisions.look_up(named)
            examples = searcher.law.LAW_EXAMPLES
            raise UnknownProvisionError(Message("no_provision", name=str(name), examples=examples))

        return self._search(work, as_of)

    def applied(
        self, case: str | Case, *, as_of: datetime.date | None = None
    ) -> tuple[InferredProvision, ...]:
        """A judgment's provisions, with the texts of its own day and what became of them."""

        def work(searcher: Searcher) -> tuple[InferredProvision, ...]:
            own = _case(case, searcher.snapshot)
            return tuple(searcher.provisions.cited(cited, own.date) for cited in own.provisions)

        return self._search(work, as_of)

    def check(self, text: str, *, as_of: datetime.date | None = None) -> Check:
        """A draft's provisions, cases and quotations, each held against the library."""
        return self._search(lambda searcher: checking.check(text, searcher.provisions), as_of)

    def successors(self, provision: Provision | str) -> tuple[Successor, ...]:
        """Today's provisions in the place of a repealed or renumbered one."""
        named = Provision.parse(str(provision))
        return self._search(lambda s: s.provisions.successors(named))

    def history(self, case: str | Case) -> History:
        """The other instances of a case's dispute, and whether one of them has upset it."""
        return self._read(lambda s: histories([own := _case(case, s)], s.store, s.law)[own.id])

    def links(self, case: str | Case) -> Links:
        """The cases that this one cites and that cite it, at most 200 of each."""
        return self._read(lambda s: links(_case(case, s), s.store, s.law))

    def info(self) -> dict[str, Any]:
        """The library's size, and what its models were trained on."""

        def describe(snapshot: Snapshot) -> dict[str, Any]:
            store, llm = snapshot.store, snapshot.store.manifest.llm
            acts, articles = store.statutes.count()
            return {
                "library": str(store.folder),
                "format": FORMAT,
                "storage": self._folder.describe(store),
                "jurisdiction": snapshot.law.JURISDICTION,
                "cases": store.cases.count(),
                "acts": acts,
                "articles": articles,
                "register": (day := snapshot.law.register_date()) and day.isoformat(),
                "models": self._models.describe(store.manifest),
                "optional_models": sorted(OPTIONAL.intersection(store.manifest.folders)),
                "weights": snapshot.law.WEIGHTS._asdict(),
                "llm": llm and llm._asdict() | {"cases": store.cases.count("read by llm")},
            }

        return self._read(describe)

    def _read(self, work: Callable[[Snapshot], Answer]) -> Answer:
        if self._snapshot:
            return work(self._snapshot)
        return snapshot.read(self._folder, self._models, work)

    def _search(
        self, work: Callable[[Searcher], Answer], as_of: datetime.date | None = None
    ) -> Answer:
        reader, day = self._query_reader, day_of(as_of) if as_of else None
        return self._read(
            lambda s: work(
                Searcher(s, partial(reader.read, s.store.manifest.llm) if reader else None, day)
            )
        )

    def _writing(self, progress: Progress) -> AbstractContextManager[Builder]:
        return changing(self._folder, self._models, progress)

    def _move(self, cluster: Cluster | None, progress: Progress) -> None:
        with self._folder.moving(cluster, progress) as store:
            if MODELS in store.manifest.folders and not store.index.is_built():
                Builder(store, self._models, progress).update()


def _query(
    facts: str | Case | None,
    issue: str | None,
    k: int | None,
    filters: Filters | None,
    within: Sequence[str] | None,
    assume: Sequence[str | Provision],
    exclude: Sequence[str | Provision],
    rerank: bool | None,
) -> Query:
    return replace(
        Query.of(facts),
        issue=issue,
        k=k,
        filters=filters or Filters(),
        within=None if within is None else listed(within),
        assume=listed(assume),
        exclude=listed(exclude),
        rerank=rerank,
    )


def _case(case: str | Case, snapshot: Snapshot) -> Case:
    return case if isinstance(case, Case) else find_case(case, snapshot)
