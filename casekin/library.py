"""`Library`, the one façade."""

import datetime
import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, get_args

from casekin.backend.folder import FORMAT, Folder
from casekin.backend.store import HYPERNYMS, Store, SupersededError
from casekin.core.errors import InputError, LibraryError, NoRerankerError
from casekin.core.paths import path_of
from casekin.core.records import (
    Article,
    Case,
    Extraction,
    Filters,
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
    SearchResult,
    Successor,
    TrainingReport,
)
from casekin.core.settings import Cluster, Device, Droppable, Encoding, Hardware, PathLike, Training
from casekin.graph import edges, nodes
from casekin.graph.knowledge import knowledge_graph
from casekin.index.builder import Refresh
from casekin.index.fields import conditions_of
from casekin.index.migration import parse_again
from casekin.index.model_store import SIGNAL_OF, Chosen
from casekin.index.snapshot import Generations, jurisdiction_in, law_in
from casekin.ingest.columns import Columns
from casekin.ingest.llm_pass import QueryReader, connect
from casekin.ingest.log import Ledger
from casekin.ingest.pipeline import Addition, law_for_writing
from casekin.retriever.fusion import SIGNALS, usual_weights
from casekin.search import hits
from casekin.search.comparison import compare
from casekin.search.history import histories, links
from casekin.search.searcher import Searcher

DEFAULT_K = 10
_LOG = logging.getLogger("casekin")
_MOST_IN_GRAPH = 500_000

Answer = TypeVar("Answer")


class Library:
    """A folder of judgments, with the models that they taught. Threads may share one."""

    def __init__(self, backend: Folder, ask_llm: bool, hardware: Hardware) -> None:
        """Use `Library.open`."""
        self._backend = backend
        self._chosen = Chosen(backend.folder, hardware)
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
        path = Path(os.path.abspath(path_of(folder)))
        if create:
            Folder.create(path)
        library = cls(Folder(path), ask_llm, hardware)
        if library._backend.format < FORMAT:
            library._upgrade()
        return library

    def copy(self, folder: PathLike) -> "Library":
        """Copy the library to a new folder, while nothing is changing it, and open the copy.

        The copy is embedded, wherever this library's cases are.
        """
        backend = self._backend.copy(Path(os.path.abspath(path_of(folder))))
        copy = Library(backend, False, self._chosen.hardware)
        copy._move(None, silent)
        return copy

    def push(self, cluster: str | Cluster, *, progress: Progress = silent) -> None:
        """Move the cases to a cluster, and keep them there; or say where their cluster now is."""
        self._move(Cluster(cluster) if isinstance(cluster, str) else cluster, progress)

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

    @property
    def jurisdiction(self) -> str:
        """`china` or `india`."""
        with self._backend.reading() as store:
            return jurisdiction_in(store)

    def add(
        self,
        *paths: PathLike,
        statutes: PathLike | Iterable[PathLike] = (),
        columns: Columns | None = None,
        retrain: bool = False,
        encoder: str | Encoding | None = None,
        llm: str | None = None,
        llm_model: str | None = None,
        on_outcome: Callable[[Outcome], object] | None = None,
        progress: Progress = silent,
    ) -> list[Outcome]:
        """Read judgments and statutes from files, folders and zips, all in one transaction.

        Returns an outcome for each judgment, and for each input that was refused; or, to save
        memory, gives each to `on_outcome` once all are stored. The models are trained again if
        the statutes changed, if the library has outgrown them, or on request.
        `encoder` names a transformer, or `static`, and the library keeps to it from then on.
        `llm` is the URL of an OpenAI-compatible server, which then reads all the cases.
        """
        collections = [statutes] if isinstance(statutes, str | os.PathLike) else list(statutes)
        encoding = Encoding(encoder) if isinstance(encoder, str) else encoder
        with closing(Ledger()) as outcomes:
            with (
                self._backend.writing() as store,
                connect(llm, llm_model, self._backend.folder) as client,
            ):
                addition = Addition(paths, collections, columns or Columns(), encoding, retrain)
                addition.run(store, self._chosen, client, outcomes, progress)
            kept: list[Outcome] = []
            for outcome in outcomes:
                (on_outcome or kept.append)(outcome)
        return kept

    def remove(self, *ids: str) -> None:
        """Remove all of these cases, or, if an id is unknown, none."""
        named = listed(ids)
        with self._backend.writing() as store:
            store.expect({"id": named})
            for case_id in dict.fromkeys(named):
                store.remove(case_id)
            self._refresh(store, silent).run()

    def train(
        self,
        *,
        hold_out: Collection[str] = (),
        graph: str = edges.WHOLE,
        progress: Progress = silent,
    ) -> None:
        """Train the default models afresh. Held-out cases teach nothing, and are still found.

        `graph` names the last layer to use: citations, hierarchy, elements, paths or llm.
        """
        if graph not in edges.LAYERS:
            raise InputError(f"graph must be one of {', '.join(edges.LAYERS)}, not {graph!r}")
        with self._backend.writing() as store:
            refresh = self._refresh(store, progress)
            refresh.run(retrain=True, hold_out=listed(hold_out), layer=graph)

    def fine_tune(
        self, training: Training, *, hold_out: Collection[str] = (), progress: Progress = silent
    ) -> TrainingReport:
        """Train a transformer or a reranker, from any checkpoint. The library stays free."""
        from casekin.training.preparation import prepare  # takes seconds to import

        with self._searcher() as searcher:
            teach = prepare(training, searcher, self._chosen, set(listed(hold_out)), progress)
        taught = teach()
        if taught.report.used or taught.is_kept:
            with self._backend.writing() as store:
                taught.adopt(self._refresh(store, progress))
            taught.checkpoint.unlink(missing_ok=True)
        return taught.report

    def drop(self, model: Droppable, *, progress: Progress = silent) -> bool:
        """Do without a model that `fine_tune` added. Returns whether the library had it."""
        if model not in get_args(Droppable):
            raise InputError(
                f"model must be one of {', '.join(get_args(Droppable))}, not {model!r}"
            )
        with self._backend.writing() as store:
            if not store.state(model):
                return False
            if model in SIGNAL_OF:
                self._chosen.drop_pair_model(store, model)
            else:
                store.set_state(model, None)
            if model == HYPERNYMS:  # the default models have learnt from its tree
                self._refresh(store, progress).run(retrain=True)
        return True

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
            yield from store.cases()

    def article(self, provision: Provision | str, on: datetime.date | None) -> Article | None:
        """The article that a judgment of that day means, if that numbering is loaded."""
        provision = Provision.parse(str(provision))
        with self._backend.reading() as store:
            editions = store.articles(provision.act, provision.article)
            return law_in(store).article_in_force(provision, on and day_of(on), editions)

    def articles(self, act: str) -> list[Article]:
        """Those of every loaded edition of an act."""
        with self._backend.reading() as store:
            return store.articles(act)

    def graph(self, *, progress: Progress = silent) -> edges.Graph:
        """The knowledge graph of all the cases, as a networkx `MultiDiGraph`, built on request."""
        with self._backend.reading() as store:
            if (total := store.count()) > _MOST_IN_GRAPH:
                raise InputError(
                    f"the graph is built in memory, of at most {_MOST_IN_GRAPH:,} cases, and this "
                    f"library has {total:,}; ingest a part of them into another"
                )

            def extracted() -> Iterator[tuple[Case, Extraction]]:
                for done, case in enumerate(store.cases(), start=1):
                    yield case, store.extraction(case.id)
                    progress("Building the graph", done, total)

            return knowledge_graph(extracted(), store, law_in(store))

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
    ) -> SearchResult:
        """The cases most like these facts, or like this case, with passages and reasons.

        `issue` is a point of law, sought in the issues and reasoning; it may be the whole query.
        `k` is 10 by default, or all of `within`, which names the only cases to rank.
        `assume` and `exclude` correct the inferred law with provisions, charges or causes.
        `rerank` is None to use the library's reranker only if it won its validation.
        """

        def work(searcher: Searcher) -> SearchResult:
            asked = (issue or "") if query is None else query
            question = searcher.question(asked, listed(assume), listed(exclude), issue)
            return hits.answer(searcher, question, *_scope(k, filters, within))

        return self._ask(work, rerank)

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

        def work(searcher: Searcher) -> Ranking:
            question = searcher.question(query, listed(assume), listed(exclude), issue)
            return searcher.rank(question, *_scope(k, filters, within), listed(signals))

        return self._ask(work, rerank)

    def facets(self, filters: Filters | None = None) -> dict[str, dict[str, int]]:
        """How many of the cases that pass the filters have each value of a field, most first."""
        found = self._ask(
            lambda s: s.store.facets(conditions_of(filters or Filters(), s.law, s.store.has_tag)),
            False,
        )
        return {
            name: dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
            for name, counts in found.items()
        }

    def compare(
        self,
        a: str | Case,
        b: str | Case,
        c: str | Case | None = None,
        *,
        rerank: bool | None = None,
    ) -> Comparison:
        """How like `a` is `b`, and which of `b` and `c` is closer: each facts, a case or an id."""
        with self._searcher(rerank) as searcher:
            return compare(searcher, a, [b] if c is None else [b, c])

    def statutes(self, facts: str, *, k: int = 5) -> tuple[InferredProvision, ...]:
        """The substantive provisions that probably apply, best first."""
        with self._searcher() as searcher:
            inferred = searcher.infer(facts, _positive(k)).of_kind(nodes.PROVISION)
            return hits.with_texts(searcher, inferred)

    def successors(self, provision: Provision | str) -> tuple[Successor, ...]:
        """Today's provisions in the place of a repealed or renumbered one."""
        provision = Provision.parse(str(provision))
        with self._generations.pinned(with_chosen=False) as (store, generation):
            searcher = generation and Searcher(store, generation, law_in(store))
            return hits.successors(searcher, provision) if searcher else ()

    def history(self, case: str | Case) -> History:
        """The other instances of a case's dispute, and whether one of them has upset it."""
        with self._backend.reading() as store:
            found = case if isinstance(case, Case) else store.case(case)
            return histories([found], store, law_in(store))[found.id]

    def links(self, case: str | Case) -> Links:
        """The cases that this one cites and that cite it, at most 200 of each."""
        with self._backend.reading() as store:
            return links(case if isinstance(case, Case) else store.case(case), store, law_in(store))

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
                "storage": store.describe(),
                "jurisdiction": jurisdiction_in(store),
                "cases": store.count(),
                "acts": acts,
                "articles": articles,
                "models": models,
                "weights": usual_weights(law_in(store)),
                "llm": llm and llm | {"cases": store.count_read_by_llm()},
            }

    @contextmanager
    def _searcher(self, rerank: bool | None = False) -> Iterator[Searcher]:
        with self._generations.pinned(with_chosen=True, rerank=rerank) as (store, generation):
            if generation is None:
                raise LibraryError(
                    f"the library at {self._backend.folder} holds no cases to search; "
                    "add some with `casekin ingest`, or run it again if it broke off"
                )
            if rerank and not generation.reranker:
                raise NoRerankerError(
                    f"the library at {self._backend.folder} has no reranker; "
                    "train one with `casekin train reranker`"
                )
            reader = self._query_reader
            ask = partial(reader.read, store.state("llm")) if reader else None
            yield Searcher(store, generation, law_in(store), ask)

    def _upgrade(self) -> None:
        def work(store: Store) -> None:
            _LOG.warning("upgrading the library's %d cases from their texts, once", store.count())
            parse_again(store, law_for_writing(store))
            self._refresh(store, silent).run(retrain=True)

        self._backend.upgrade(work)

    def _move(self, cluster: Cluster | None, progress: Progress) -> None:
        with self._backend.moving(cluster, progress) as store:
            if store.state("models") and not store.state("index"):
                self._refresh(store, progress).run(moved=True)

    def _ask(self, work: Callable[[Searcher], Answer], rerank: bool | None) -> Answer:
        """A cluster's index is deleted once it is replaced, even under a search."""
        with suppress(SupersededError), self._searcher(rerank) as searcher:
            return work(searcher)
        with self._searcher(rerank) as searcher:
            return work(searcher)

    def _refresh(self, store: Store, progress: Progress) -> Refresh:
        return Refresh(store, law_for_writing(store), self._chosen, progress)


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
