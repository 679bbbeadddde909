"""What the first release's docs promise. A table here may gain names, and never loses one."""

import inspect
import json
import shutil
import urllib.error
import urllib.request
from datetime import date

import pytest
import typer

import casekin
from casekin import Filters, Library, Provision, cli
from tests.backend import opensearch
from tests.samples import civil, judgment, lines, write
from tests.web.serving import served

# Each method's positional parameters in order, and its keywords.
METHODS = {
    "open": ("folder", "create ask_llm device batch_size"),
    "copy": ("folder", ""),
    "close": ("", ""),
    "add": ("*paths", "statutes columns retrain encoder llm llm_model on_outcome progress"),
    "remove": ("*ids", ""),
    "train": ("", "hold_out graph progress"),
    "push": ("cluster", "progress"),
    "fine_tune": ("training", "hold_out progress"),
    "drop": ("model", "progress"),
    "graph": ("", "progress"),
    "search": ("query", "issue k filters within assume exclude rerank"),
    "rank": ("query", "issue k filters within assume exclude signals rerank"),
    "compare": ("a b c", "rerank"),
    "facets": ("filters", ""),
    "statutes": ("facts", "k"),
    "history": ("case", ""),
    "links": ("case", ""),
    "successors": ("provision", ""),
    "get": ("case_id", ""),
    "original": ("case_id", ""),
    "ids": ("", ""),
    "cases": ("", ""),
    "info": ("", ""),
    "article": ("provision on", ""),
    "articles": ("act", ""),
}
OPTIONAL_POSITIONS = {"search": ["query"], "compare": ["c"], "facets": ["filters"]}

FILTERS = (
    "court court_level since until charges cause provisions phrases without_phrases kind form "
    "procedure region outcome"
)
STEPS = "steps step_size learning_rate seed use"
LABELS = "judged triplets pairs from_current validate"
SETTINGS = {
    "Filters": ("", FILTERS),
    "Columns": ("", "text id title case_number court date cause"),
    "Cluster": ("url", "index shards ca"),
    "Encoding": ("name", "pooling layers tokens max_windows"),
    "Provision": ("act article version", ""),
    "DenseTraining": (
        "",
        f"{STEPS} base layers validate tokens max_windows pooling negatives temperature judged "
        "relevant triples out",
    ),
    "KBertTraining": ("", f"{STEPS} base layers validate tokens loss knowledge"),
    "HypernymTraining": ("", f"{STEPS} base layers glosses llm llm_model"),
    "RerankerTraining": (
        "",
        f"{STEPS} {LABELS} base layers preset tokens articles position cross_text law figures",
    ),
    "FusionTraining": ("", f"{STEPS} {LABELS}"),
}

LISTED = (
    "id title case_number court court_level region date kind procedure authority database_number "
    "charges cause provisions form outcome sentence issues"
)
RECORDS = {
    "Article": "act article text headings edition in_force",
    "Case": f"{LISTED} text parties sources sections claims findings section",
    "Comparison": "b c closer",
    "History": "dispute finality instances",
    "Hit": "id title case rank score signals passage reasons history",
    "InferredProvision": "provision score text successors",
    "Instance": "case finality",
    "Likeness": "similarity signals provisions elements passages",
    "Links": "cites cited_by",
    "Outcome": "source id status error note",
    "Overlap": "shared only_first only_second",
    "Passage": "text start end section voice",
    "Provision": "act article version",
    "Ranking": "ids scores signals",
    "Reason": "kind text about score",
    "SearchResult": "hits provisions charges causes notes requests",
    "Sentence": "kind months is_suspended",
    "Span": "start end",
    "Successor": "provision origin case_id text",
    "TrainingReport": "model used losses held_out validation tree weights",
}

USUAL = "--library --json"
CLUSTER = "--server --index --shards --ca"
FITTING = "--steps --step-size --learning-rate --seed --device"
BERT = f"{FITTING} --batch-size --base --layers"
KBERT = f"{BERT} --model --tokens --loss --knowledge"
DENSE = f"{BERT} --tokens --max-windows --negatives --temperature"
HYPERNYMS = f"{BERT} --glosses --llm --llm-model"
RERANKING = "--queries --qrels --triplets --pairs --from-current --use --no-use --drop"
# The fewest and the most arguments that each command takes, and its flags.
MANY = float("inf")
COMMANDS = {
    "": (0, 0, "--version"),
    "demo": (0, 0, USUAL),
    "ingest": (
        0,
        MANY,
        f"{USUAL} {CLUSTER} --statutes --retrain --llm --llm-model --preset --encoder --pooling "
        "--layers --tokens --max-windows --steps --step-size --device --batch-size --text-column "
        "--id-column --title-column --case-number-column --court-column --date-column --cause-column",
    ),
    "push": (0, 0, f"{USUAL} {CLUSTER} --device"),
    "search": (
        0,
        1,
        f"{USUAL} --file --like --queries --issue -k --assume --exclude --rerank --no-rerank "
        "--explain-query --ask-llm --device --court --court-level --since --until --kind --form "
        "--procedure --region --outcome --charge --cause --provision --phrase --without-phrase "
        "--report --export --forum --higher-court --author --full-texts --language",
    ),
    "serve": (0, 0, "--library --host --port --no-browser --device"),
    "statutes": (0, 1, f"{USUAL} --file --queries -k --device"),
    "compare": (2, 3, f"{USUAL} --rerank --no-rerank --device"),
    "list": (0, 0, USUAL),
    "facets": (0, 0, USUAL),
    "show": (1, 1, f"{USUAL} --original"),
    "remove": (1, MANY, USUAL),
    "info": (0, 0, USUAL),
    "fetch": (1, 1, "--to --url"),
    "graph stats": (0, 0, USUAL),
    "graph neighbours": (1, 1, f"{USUAL} -k"),
    "graph path": (2, 2, USUAL),
    "graph draw": (1, MANY, "--library --out"),
    "graph export": (1, 1, "--library"),
    "train dense": (
        0,
        0,
        f"{USUAL} {DENSE} --pooling --queries --qrels --relevant --triples --out --use --no-use",
    ),
    "train statutes": (0, 0, f"{USUAL} {KBERT} --use --no-use"),
    "train hypernyms": (0, 0, f"{USUAL} {HYPERNYMS} --use --no-use --drop"),
    "train reranker": (
        0,
        0,
        f"{USUAL} {BERT} {RERANKING} --preset --tokens --articles --no-position --no-cross-text "
        "--no-law --no-figures",
    ),
    "train fusion": (0, 0, f"{USUAL} {FITTING} {RERANKING}"),
    "eval lecard": (
        1,
        1,
        f"{USUAL} {DENSE} --run --hold-out-sources --train --folds --from-current --out",
    ),
    "eval run": (2, 2, f"{USUAL} --relevant --run --out"),
    "eval selfcheck": (0, 1, f"{USUAL} --half"),
    "eval graph": (1, 2, f"{USUAL} --half --ask-llm --out"),
    "eval aila": (1, 1, f"{USUAL} --split --out"),
    "eval similarity": (1, 1, USUAL),
    "eval statutes": (0, 1, f"{USUAL} {KBERT} --half --limit"),
    "eval hypernyms": (0, 1, f"--json {HYPERNYMS}"),
    "eval scm": (1, 1, f"{USUAL} {BERT} --folds --preset --tokens"),
    "eval pairs": (1, 1, f"--json {BERT} --model --preset --tokens"),
}
# What a flag is when it is left out, and the variable that may set it.
FLAG_DEFAULTS = [
    ("demo", "--library", "casekin-demo", None),
    ("search", "--library", "casekin-library", "CASEKIN_LIBRARY"),
    ("search", "--device", "auto", "CASEKIN_DEVICE"),
    ("serve", "--host", "127.0.0.1", None),
    ("serve", "--port", "8765", None),
    ("eval run", "--out", "casekin-eval", None),
]


def under(parent, names):
    return " ".join(f"{parent}.{name}" for name in names.split())


# A dot leads into an object, or into the objects of a list.
INFERRED = under(
    "provisions",
    "act article repealed score text " + under("successors", "act article origin quoted_in text"),
)
CASE = f"{LISTED} {under('provisions', 'act article version repealed')} {under('sentence', 'kind months is_suspended')}"
HISTORY = f"dispute finality {under('instances', f'{LISTED} finality')}"
SHOWN = " ".join(
    [
        f"{CASE} {HISTORY} text parties sources sections mentions citations precedents articles",
        "successors reviews cites cited_by claims.start claims.end findings.start findings.end",
    ]
)
HIT = " ".join(
    [
        f"{CASE} {HISTORY} rank score {under('signals', 'bm25 dense graph')}",
        under("passage", "text start end section voice"),
        under("reasons", "kind text about score"),
    ]
)
SEARCH = f"query_id {INFERRED} charges causes notes {under('hits', HIT)}"
OVERLAP = "shared only_first only_second"
PAIR = (
    f"other similarity signals passages {under('provisions', OVERLAP)} {under('elements', OVERLAP)}"
)
COMPARED = f"closer {under('pairs', PAIR)}"
EDGE = "head relation tail origin count"
INFO = "library format jurisdiction cases acts articles storage.backend " + under(
    "models", "encoder provision_model reranker cases_since_training"
)
REPEALED = "合同法:206"  # has a date of repeal, and a successor
DEBT = "被告向原告借款五万元，至今未还。"
PRINTED = [
    (["list"], CASE),
    (["search", DEBT, "--assume", REPEALED, "--explain-query"], f"{SEARCH} requests"),
    (["search", "--queries", "queries.jsonl"], "query_id hits.id"),
    (["statutes", REPEALED], f"query_id {INFERRED}"),
    (["compare", "loan", "appeal", "theft"], COMPARED),
    (["facets"], "facet counts"),
    (["info"], INFO),
    (["graph", "stats"], f"nodes.case {under('edges', EDGE)}"),
    (["graph", "neighbours", "刑法:264"], f"{EDGE} head_label tail_label"),
    (["graph", "path", "theft", "盗窃罪"], f"{EDGE} head_label tail_label"),
    (
        ["eval", "run", "queries.jsonl", "qrels"],
        "system protocol intervals p_against_default published details "
        + under("metrics", "MAP P@5 P@10 P@20 NDCG@5 NDCG@10 NDCG@20 NDCG@30"),
    ),
]

EVERY_FILTER = dict.fromkeys(FILTERS.split()) | {
    name: [] for name in ("charges", "provisions", "phrases", "without_phrases")
}
EVERY_OPTION = {"issue": "债权", "k": 200, "assume": [REPEALED], "exclude": [], "rerank": False}
# A route, a body with every field that it takes, and the fields of its answer.
ROUTES = [
    ("search", {"text": DEBT, "filters": EVERY_FILTER, **EVERY_OPTION}, SEARCH),
    ("search", {"like": "loan", "within": ["theft"]}, "hits.id"),
    ("statutes", {"text": REPEALED, "k": 5}, f"query_id {INFERRED}"),
    (
        "compare",
        {"a": {"text": DEBT}, "b": {"id": "loan"}, "c": {"id": "theft"}, "rerank": False},
        COMPARED,
    ),
    ("cases?offset=0&limit=10", None, f"total {under('cases', CASE)}"),
    ("facets", None, "kind.civil court_level region year form procedure outcome cause charges"),
    ("health", None, "status cases jurisdiction"),
]
REFUSALS = [
    ("search", {"text": DEBT, "k": 0}, {}, (400, 422)),
    ("health", None, {"Origin": "http://other.example"}, (403,)),
    ("health", None, {"Host": "other.example"}, (403,)),
    ("unknown", None, {}, (404,)),
    ("cases/unknown", None, {}, (404,)),
    ("search", {"text": DEBT, "rerank": True}, {}, (409,)),
]


@pytest.fixture(scope="module")
def small_folder(tmp_path_factory):
    """A crime, and a dispute of two instances under repealed law, so that no list is empty."""
    root = tmp_path_factory.mktemp("promises")
    law = "《中华人民共和国合同法》第一百零七条、《中华人民共和国民事诉讼法》第六十四条"
    texts = {
        "theft": judgment(),
        "loan": civil(law=law),
        "appeal": civil(law=law, appeal_of="（2020）示0102民初7号", verdict="驳回上诉，维持原判。"),
    }
    rows = [json.dumps({"id": name, "text": text}) for name, text in texts.items()]
    with Library.open(root / "library", create=True) as library:
        library.add(write(root, "cases.jsonl", "\n".join(rows)))
    return root / "library"


@pytest.fixture
def printed(run, small_folder, tmp_path):
    write(
        tmp_path,
        "queries.jsonl",
        json.dumps({"id": "q", "text": DEBT, "within": ["loan", "theft"]}),
    )
    write(tmp_path, "qrels", "q 0 loan 1")

    def call(*arguments, library=small_folder, status=0):
        found, out, err = run(*arguments, "--library", library, "--json")
        assert found == status, err
        return lines(out)

    return call


@pytest.fixture(scope="module")
def ask(small_folder):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(path, body=None, headers=()):
        data = body and json.dumps(body).encode()
        headers = {"Content-Type": "application/json", **server.headers, **dict(headers)}
        try:
            reply = opener.open(urllib.request.Request(server.url + path, data, headers))
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.status, json.load(reply)

    with served(small_folder) as server:
        yield call


@pytest.fixture(scope="module")
def commands():
    def walk(command, *path):
        yield " ".join(path), command
        for name, below in getattr(command, "commands", {}).items():
            yield from walk(below, *path, name)

    return dict(walk(typer.main.get_command(cli.app)))


def paths(value):
    """The dotted name of every field in some JSON."""
    if isinstance(value, list):
        return {path for item in value for path in paths(item)}
    if isinstance(value, dict):
        return {*value} | {f"{name}.{path}" for name in value for path in paths(value[name])}
    return set()


def lacking(promised, found):
    return sorted(set(promised.split()) - set(found))


def check_signature(function, positional, keywords, optional):
    parameters = {n: p for n, p in inspect.signature(function).parameters.items() if n != "self"}
    kinds = inspect.Parameter
    stars = {kinds.POSITIONAL_OR_KEYWORD: "", kinds.VAR_POSITIONAL: "*"}
    places = [stars[p.kind] + name for name, p in parameters.items() if p.kind in stars]
    assert places[: len(positional.split())] == positional.split()
    by_name = (kinds.POSITIONAL_OR_KEYWORD, kinds.KEYWORD_ONLY)
    named = {name: p for name, p in parameters.items() if p.kind in by_name}
    assert not lacking(keywords, named)
    required = {name for name, p in named.items() if p.default is p.empty}
    assert required <= set(positional.split()) - set(optional)


def test_exports():
    errors = "CasekinError InputError LibraryError"
    assert not lacking(" ".join(["Library", errors, *SETTINGS, *RECORDS]), casekin.__all__)
    assert issubclass(casekin.InputError, casekin.CasekinError)
    assert issubclass(casekin.LibraryError, casekin.CasekinError)


@pytest.mark.parametrize("name", METHODS)
def test_methods(name):
    check_signature(getattr(Library, name), *METHODS[name], OPTIONAL_POSITIONS.get(name, []))


@pytest.mark.parametrize("name", SETTINGS)
def test_settings(name):
    check_signature(getattr(casekin, name), *SETTINGS[name], ["version"])


@pytest.mark.parametrize("name", RECORDS)
def test_records(name):
    record = getattr(casekin, name)
    assert not lacking(RECORDS[name], [*dir(record), *inspect.signature(record).parameters])


def test_the_library_answers_with_those_records(small_folder):
    with Library.open(small_folder) as library:
        result = library.search(DEBT, k=5, filters=Filters(since=date(2020, 1, 1)))
        hit, comparison = result.hits[0], library.compare("loan", "appeal", "theft")
        answers = {
            "SearchResult": result,
            "Hit": hit,
            "Case": hit.case,
            "Passage": hit.passage,
            "Reason": hit.reasons[0],
            "History": library.history("loan"),
            "Instance": hit.history.instances[0],
            "Links": library.links(hit.case),
            "InferredProvision": library.statutes(DEBT)[0],
            "Successor": library.successors(Provision("合同法", "107"))[0],
            "Provision": hit.case.provisions[0],
            "Ranking": library.rank(DEBT, signals=["bm25", "dense", "graph"]),
            "Comparison": comparison,
            "Likeness": comparison.b,
            "Overlap": comparison.b.provisions,
            "Sentence": library.get("theft").sentence,
            "Span": hit.case.claims[0],
        }
        for name, answer in answers.items():
            assert isinstance(answer, getattr(casekin, name))
            assert not lacking(RECORDS[name], dir(answer))
        assert isinstance(hit.reasons[0].text, str)
        assert (len(library), library.jurisdiction) == (3, "china")
        assert not lacking(INFO, paths(library.info()))


@pytest.mark.parametrize("name", COMMANDS)
def test_commands(commands, name):
    fewest, most, flags = COMMANDS[name]
    parameters = commands[name].params
    assert not lacking(flags, [flag for p in parameters for flag in (*p.opts, *p.secondary_opts)])
    arguments = [p for p in parameters if p.param_type_name == "argument"]
    assert sum(p.required for p in arguments) <= fewest
    assert sum(MANY if p.nargs < 0 else p.nargs for p in arguments) >= most


@pytest.mark.parametrize(("name", "flag", "default", "variable"), FLAG_DEFAULTS)
def test_defaults_of_flags(commands, name, flag, default, variable):
    [option] = [p for p in commands[name].params if flag in p.opts]
    assert str(option.default) == default
    assert variable in (None, option.envvar)


@pytest.mark.parametrize(
    ("arguments", "fields"), PRINTED, ids=[" ".join(a[:2]) for a, _ in PRINTED]
)
def test_json(printed, arguments, fields):
    assert not lacking(fields, paths(printed(*arguments)))


def test_a_case_in_full(printed, ask):
    assert not lacking(SHOWN, paths([printed("show", name) for name in ("loan", "theft")]))
    assert not lacking(SHOWN, paths([ask(f"api/cases/{name}")[1] for name in ("loan", "theft")]))


def test_json_of_changes(printed, tmp_path):
    library = tmp_path / "library"
    rows = [json.dumps({"id": "a", "text": text}) for text in (judgment(), civil())]
    files = write(tmp_path, "cases.jsonl", "\n".join(rows)), write(tmp_path, "empty.txt", "")
    outcomes = printed("ingest", *files, library=library, status=1)
    assert not lacking("source id status error note", paths(outcomes))
    assert {outcome["status"] for outcome in outcomes} == {"added", "refused"}
    [removed] = printed("remove", "a", library=library)
    assert (removed["id"], removed["status"]) == ("a", "removed")
    assert not lacking("model used", paths(printed("train", "fusion", "--drop", library=library)))


def test_json_of_a_training(printed, embedded_demo, tmp_path):
    with Library.open(embedded_demo) as demo:
        demo.copy(tmp_path / "copy").close()
    report = printed("train", "fusion", "--steps", 1, library=tmp_path / "copy")
    assert not lacking(RECORDS["TrainingReport"], paths(report))


@pytest.mark.cluster
def test_json_of_a_cluster(printed, server_url, small_folder, tmp_path):
    library = shutil.copytree(small_folder, tmp_path / "library")
    [pushed] = printed("push", "--server", server_url, library=library)
    try:
        assert not lacking("cases backend url index", pushed)
        assert not lacking("storage.url storage.index", paths(printed("info", library=library)))
    finally:
        opensearch.delete_indices(server_url, pushed["index"])


@pytest.mark.parametrize(("route", "body", "fields"), ROUTES, ids=[route for route, *_ in ROUTES])
def test_routes(ask, route, body, fields):
    status, answer = ask(f"api/{route}", body)
    assert status == 200, answer
    assert not lacking(fields, paths(answer))
    described = ask("openapi.json")[1]["paths"][f"/api/{route.partition('?')[0]}"]
    assert ("post" if body else "get") in described


def test_cases_come_in_pages(ask):
    assert [case["id"] for case in ask("api/cases?offset=1&limit=1")[1]["cases"]] == ["loan"]


@pytest.mark.parametrize(("route", "body", "headers", "statuses"), REFUSALS)
def test_refusals(ask, route, body, headers, statuses):
    status, answer = ask(f"api/{route}", body, headers)
    assert status in statuses and answer["error"]
