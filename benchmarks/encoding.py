"""Dense-only MAP on LeCaRD's labelled cases, for the static encoder and for transformers.

python -m benchmarks.encoding $CASEKIN_DATA LIBRARY MODEL... [--layers N] [--tokens N] [--windows N]

Every row reads the same first windows of each text, as the first model cuts them. The last model
is also run by a plain `SentenceTransformer.encode`, and the two are timed.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.timing import compare
from casekin import Encoding, Library
from casekin.core.records import Analysed, Floats
from casekin.core.settings import Hardware
from casekin.eval.lecard import RELEVANT_GRADE, LeCaRD
from casekin.index.models import Models
from casekin.law import china
from casekin.numerics import metrics
from casekin.numerics.bundle import Bundle
from casekin.retriever.dense import facts_first
from casekin.retriever.transformer import TransformerEncoder


def main(options: argparse.Namespace) -> None:
    lecard = LeCaRD.load(options.data / "lecard")
    ids = sorted({case for cases in lecard.qrels.values() for case in cases} & lecard.files.keys())
    with Library.open(options.library) as library:
        texts = [facts_first(library.get(case)) for case in ids]
        static = Models.restore(Bundle.load(options.library / library.info()["models"]["name"]))
    texts += [china.normalise(query.text) for query in lecard.queries]
    cap = {"layers": options.layers, "tokens": options.tokens, "max_windows": options.windows}
    encoders = [TransformerEncoder.load(Encoding(m, **cap), Hardware()) for m in options.models]
    cut = [encoders[0].windows(text) for text in texts]
    windows = [window for own in cut for window in own]
    print(f"{len(ids):,} cases and {len(lecard.queries)} queries, in {len(windows):,} windows")
    first: list[metrics.Scores] = []

    def report(name: str, vectors: Floats) -> None:
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        run = {}
        for query, vector in zip(lecard.queries, vectors[len(ids) :], strict=True):
            scores = dict(zip(ids, vectors[: len(ids)] @ vector, strict=True))
            judged = sorted(scores.keys() & lecard.qrels[query.id].keys())
            run[query.id] = sorted(judged, key=lambda case, scores=scores: -scores[case])
        found = metrics.measure(run, lecard.qrels, RELEVANT_GRADE)["MAP"]
        first.append(found)
        low, high = (100 * bound for bound in metrics.interval(found))
        p = metrics.paired_p(found, first[-2:][0])
        print(f"{name}: MAP {100 * found.mean():.2f} ({low:.2f} to {high:.2f}), p {p:.4f} vs above")

    def timed(name: str, encode: Callable[[Sequence[str]], Floats]) -> float:
        encode(windows[:8])
        start = time.perf_counter()
        weighted = encode(windows) * np.array([[len(window)] for window in windows])
        seconds = time.perf_counter() - start
        report(name, np.add.reduceat(weighted, np.cumsum([0, *map(len, cut[:-1])])))
        return seconds

    read = ["".join(own) for own in cut]
    report("static", static.encoder.encode([Analysed(t, china.count_words(t)) for t in read]))
    for encoder in encoders:
        ours = timed(encoder.name, encoder.encode_windows)
    plain = timed("plain", lambda texts: encoder.model.encode(texts, normalize_embeddings=True))
    compare("Encoding", ours, "SentenceTransformer.encode", plain)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("library", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--layers", type=int)
    parser.add_argument("--tokens", type=int, default=256)
    parser.add_argument("--windows", type=int, default=2)
    main(parser.parse_args())
