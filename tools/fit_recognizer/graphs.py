"""The graphs that ship, and their export. Without a weigher, a graph gives the evidence that one is fitted on."""

import logging
import warnings
from pathlib import Path

import onnx
import onnx_ir
import torch
from onnx import helper
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from sketchsql.recognition.auto import TRACE_BYTES
from sketchsql.recognition.auto.completion import SHARES
from sketchsql.shape import DIMENSIONS
from tools.fit_recognizer import completion, evidence, trace
from tools.fit_recognizer.completion import OPENINGS, Openings
from tools.fit_recognizer.glance import SURE, Forecast, glimpse
from tools.fit_recognizer.shortlist import EACH, LABELS, Drawings, shortlist
from tools.fit_recognizer.weigher import KNOWN, Weigher
from tools.train.export import flattened

_ANSWER = ["shortlist", "scores", "known"]
_TIE = 1e-4  # of a score, lost for each label numbered lower: twins then rank alike, however a processor rounds
_ANY = 50  # in the inputs that an export is traced on, the length of a dimension that may have any


class Glance(nn.Module):
    def __init__(self, forecast: Forecast) -> None:
        super().__init__()
        self.forecast = forecast

    def forward(self, vector: Tensor, trace: Tensor, vectors: Tensor, traces: Tensor, labels: Tensor, own: Tensor):
        """The nearest example's label, its score, and whether that settles the matter."""
        seen = glimpse(vector, trace, vectors, traces, labels, own)
        clear, score = self.forecast(seen.facts).flatten().sigmoid().split(1)
        return seen.label, score, ((clear > SURE) & seen.allowed).squeeze(0)


class Recognize(nn.Module):
    def __init__(self, weigher: Weigher | None) -> None:
        super().__init__()
        self.weigher = weigher

    def forward(self, vector: Tensor, trace: Tensor, vectors: Tensor, traces: Tensor, labels: Tensor, own: Tensor):
        query = Drawings.of(vector[None], trace[None])
        listed = shortlist(query, vectors, traces, labels, own)
        found = evidence.gather(query, listed)
        if self.weigher is None:
            return *found, listed.labels, *glimpse(vector, trace, vectors, traces, labels, own)[:2]
        earlier = (listed.labels[:, None] > listed.labels).float().sum(1)
        scores = self.weigher(found).reshape(LABELS, EACH).sum(1) * (1 - _TIE * earlier)
        order = scores.topk(LABELS).indices  # labels that do not exist come last here, as on the shortlist
        order = order.gather(0, found.present[0, ::EACH].nonzero().flatten())
        return listed.labels.gather(0, order), scores.gather(0, order), scores.sum() > KNOWN


class Complete(nn.Module):
    def __init__(self, weigher: Weigher | None) -> None:
        super().__init__()
        self.weigher = weigher

    def forward(
        self,
        vector: Tensor,
        trace: Tensor,
        vectors: Tensor,
        traces: Tensor,
        own: Tensor,
        begun: Tensor,
        openings: Tensor,
    ):
        """Each opening's probability. All but the first two inputs describe the openings."""
        flags = torch.stack([own, openings % 2 == 1, openings >= 0]).float()
        found = completion.gather(Drawings.of(vector[None], trace[None]), Drawings.of(vectors, traces), begun, flags)
        return tuple(found) if self.weigher is None else self.weigher(found).reshape(OPENINGS, -1).sum(1)


def export_trace(path: Path) -> None:
    onnx.save(flattened(trace.trace), path)


def export_openings(path: Path) -> None:
    onnx.save(_exported(Openings(), _inputs(_ANY), ["openings"]), path)


def export_evidence(path: Path) -> None:
    outputs = [*evidence.Evidence._fields, "shortlist", "glimpsed", "glimpse"]
    onnx.save(_exported(Recognize(None), _inputs(_ANY), outputs), path)


def export_recognize(forecast: Forecast, weigher: Weigher, path: Path) -> None:
    """One graph: the glance, and then an `If` that gives its answer or compares closely."""
    model = _exported(Glance(forecast), _inputs(_ANY), [f"glance_{name}" for name in _ANSWER])
    close = _exported(Recognize(weigher), _inputs(_ANY), _ANSWER).graph
    graph, inputs = model.graph, {value.name for value in close.input}
    answer = list(close.output)
    close = onnx.compose.add_prefix_graph(close, "close_")
    for node in close.node:  # a branch has no inputs of its own: it reads the outer graph's
        node.input[:] = [bare if (bare := name.removeprefix("close_")) in inputs else name for name in node.input]
    del close.input[:]
    copies = [helper.make_node("Identity", [f"glance_{name}"], [f"settled_{name}"]) for name in _ANSWER]
    outputs = [helper.make_value_info(f"settled_{value.name}", value.type) for value in answer]
    settled = helper.make_graph(copies, "settled", [], outputs)
    graph.node.append(helper.make_node("If", ["glance_known"], _ANSWER, then_branch=settled, else_branch=close))
    del graph.output[:]
    graph.output.extend(answer)
    onnx.checker.check_model(model)
    onnx.save(model, path)


def export_complete(weigher: Weigher | None, path: Path) -> None:
    inputs = _inputs(OPENINGS) | {
        "begun": torch.zeros(OPENINGS, len(SHARES), DIMENSIONS),
        "openings": torch.arange(OPENINGS),
    }
    del inputs["labels"]
    outputs = ["scores"] if weigher else [*evidence.Evidence._fields]
    onnx.save(_exported(Complete(weigher), inputs, outputs), path)


def _inputs(count: int) -> dict[str, Tensor]:
    vectors, traces = torch.zeros(count, DIMENSIONS), torch.zeros(count, TRACE_BYTES, dtype=torch.int8)
    taught = {"vectors": vectors, "traces": traces, "labels": torch.arange(count), "own": torch.ones(count) > 0}
    return {"vector": vectors[0].clone(), "trace": traces[0].clone(), **taught}


def _exported(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", "# The axis name")  # several inputs share it, as they should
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
    return onnx_ir.to_proto(program.model)
