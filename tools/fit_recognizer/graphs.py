"""The graphs that ship, and their export. Without a weigher, a graph gives the evidence that one is fitted on."""

import logging
from pathlib import Path

import onnx
import onnx_ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from sketchsql.recognition.auto.completion import SHARES
from sketchsql.shape import DIMENSIONS
from tools.fit_recognizer import completion, evidence, trace
from tools.fit_recognizer.completion import OPENINGS, Openings
from tools.fit_recognizer.shortlist import EACH, LABELS, Drawings, shortlist
from tools.fit_recognizer.trace import FACTS, PATH_BYTES
from tools.fit_recognizer.weigher import Weigher
from tools.train.export import flattened

KNOWN = 0.5  # the least probability that a drawing is of some taught label, for it to be named

_TIE = 1e-4  # of a score, lost for each label numbered lower: twins then rank alike, however a processor rounds
_BYTES = PATH_BYTES + len(FACTS)
_ANY = 50  # in the inputs that an export is traced on, the length of a dimension that may have any


class Recognize(nn.Module):
    def __init__(self, weigher: Weigher | None) -> None:
        super().__init__()
        self.weigher = weigher

    def forward(self, vector: Tensor, trace: Tensor, vectors: Tensor, traces: Tensor, labels: Tensor, own: Tensor):
        query = Drawings.of(vector[None], trace[None])
        listed = shortlist(query, vectors, traces, labels, own)
        found = evidence.gather(query, listed)
        if self.weigher is None:
            return *found, listed.labels
        earlier = (listed.labels[:, None] > listed.labels).float().sum(1)
        scores = self.weigher(found).reshape(LABELS, EACH).sum(1) * (1 - _TIE * earlier)
        order = scores.topk(LABELS).indices  # labels that do not exist come last here, as on the shortlist
        order = order.gather(0, found.present[0, ::EACH].nonzero().flatten())
        return listed.labels.gather(0, order), scores.gather(0, order), scores.sum() > KNOWN


class Complete(nn.Module):
    def __init__(self, weigher: Weigher | None) -> None:
        super().__init__()
        self.weigher = weigher

    def forward(self, vector: Tensor, trace: Tensor, vectors: Tensor, traces: Tensor, openings: Tensor, own: Tensor):
        """Each opening's probability. `vectors` and `traces` are those of the openings' stages."""
        flags = torch.stack([own, openings % 2 == 1, openings >= 0]).float().split(1)
        found = completion.gather(Drawings.of(vector[None], trace[None]), Drawings.of(vectors, traces), *flags)
        return tuple(found) if self.weigher is None else self.weigher(found)[0]


def export_trace(path: Path) -> None:
    onnx.save(flattened(trace.trace), path)


def export_openings(path: Path) -> None:
    _export(Openings(), _drawings(_ANY) | _taught(), ["openings"], path)


def export_recognize(weigher: Weigher | None, path: Path) -> None:
    outputs = ["shortlist", "scores", "known"] if weigher else [*evidence.Evidence._fields, "shortlist"]
    _export(Recognize(weigher), _drawings(_ANY) | _taught(), outputs, path)


def export_complete(weigher: Weigher | None, path: Path) -> None:
    openings = {"openings": torch.arange(OPENINGS), "own": torch.ones(OPENINGS, dtype=torch.bool)}
    outputs = ["scores"] if weigher else [*evidence.Evidence._fields]
    _export(Complete(weigher), _drawings(OPENINGS * len(SHARES)) | openings, outputs, path)


def _drawings(count: int) -> dict[str, Tensor]:
    vectors, traces = torch.zeros(count, DIMENSIONS), torch.zeros(count, _BYTES, dtype=torch.int8)
    return {"vector": vectors[0].clone(), "trace": traces[0].clone(), "vectors": vectors, "traces": traces}


def _taught() -> dict[str, Tensor]:
    return {"labels": torch.arange(_ANY), "own": torch.ones(_ANY, dtype=torch.bool)}


def _export(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    count = torch.export.Dim("n")
    free = [{axis: count for axis, size in enumerate(value.shape) if size == _ANY} for value in inputs.values()]
    program = torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        input_names=list(inputs),
        output_names=outputs,
        dynamic_shapes=free,
        opset_version=18,
        verbose=False,
    )
    ClearMetadataAndDocStringPass()(program.model)  # it names the files and lines that each node came from
    for value in [*program.model.graph.inputs, *program.model.graph.initializers.values()]:
        value.metadata_props.clear()
    onnx_ir.save(program.model, path)
