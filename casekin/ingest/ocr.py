"""Read a scanned page, in Chinese or English, with the models in RapidOCR's wheel."""

from functools import cache
from importlib.util import find_spec
from typing import Any

from casekin.ingest.geometry import Run

_LONGEST_SIDE = 2000  # pixels, to which RapidOCR would shrink a larger picture: 170 dpi on A4
_TILT = 0.3  # a line that is steeper is a watermark


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def recognise(page: Any) -> list[Run]:
    scale = _LONGEST_SIDE / max(page.get_size())
    found = _engine()(page.render(scale=scale).to_numpy())
    if not found.txts:
        return []
    boxes = found.boxes / scale  # [lines, corners clockwise from the top left, x and y]
    # A box's height varies with its letters, and would pass for another size of type.
    size = float(sorted(box[3, 1] - box[0, 1] for box in boxes)[len(boxes) // 2])
    return [
        Run(text.strip(), float(box[0, 0]), float(box[1, 0]), float(box[:, 1].mean()), size)
        for text, box in zip(found.txts, boxes, strict=True)
        if text.strip() and abs(box[1, 1] - box[0, 1]) < _TILT * (box[1, 0] - box[0, 0])
    ]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Files are read in several processes at once, so each takes one core.
    threads = "EngineConfig.onnxruntime.intra_op_num_threads"
    return RapidOCR(params={"Global.log_level": "critical", threads: 1})
