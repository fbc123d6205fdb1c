"""Writes the network's three levels as ONNX, with the encoder in int8."""

import copy
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from torch.export import Dim

from mpaa_core.rating.categories import TAG_COUNT
from mpaa_core.rating.hints import HINTS
from mpaa_core.rating.passages import COUNT_FEATURES
from mpaa_core.training.model.aggregation import (
    FEATURE_WIDTH,
    attend_to_words,
    compute_scene_features,
    get_channels,
    score_scenes,
)
from mpaa_core.training.model.config import CONFIG
from mpaa_core.training.model.network import Network
from mpaa_core.training.model.rating_head import HeadOutput

# The ONNX name of each output, in the order that its module returns them.
_PASSAGE_OUTPUTS = ("tally", "shares", "attention", "tags")
_SCENE_OUTPUTS = ("tally", "content")
_SCRIPT_OUTPUTS = ("beyond", "content", "named", "heads", "embedding", "by_content")


class _Int8Embedding(nn.Module):
    """Each row has its own scale, so rare words lose no more precision than frequent ones."""

    codes: Tensor
    scales: Tensor

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.register_buffer("scales", weight.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127)
        self.register_buffer("codes", (weight / self.scales).round().to(torch.int8))

    def forward(self, tokens: Tensor) -> Tensor:
        return nn.functional.embedding(tokens, self.codes).float() * nn.functional.embedding(
            tokens, self.scales
        )


class _PassageLevel(nn.Module):
    """One unpadded passage."""

    def __init__(self, network: Network, quantize: bool) -> None:
        super().__init__()
        self.tagger = copy.deepcopy(network.passage).cpu()
        encoder = self.tagger.encoder
        encoder.set_attn_implementation("eager")  # the only one that returns attention weights
        if quantize:
            weight = encoder.get_input_embeddings().get_parameter("weight")
            encoder.set_input_embeddings(_Int8Embedding(weight.detach()))

    def forward(self, tokens: Tensor, spoken: Tensor, sentences: Tensor) -> tuple[Tensor, ...]:
        output = self.tagger(tokens, spoken, torch.ones_like(tokens, dtype=torch.bool), sentences, True)
        probabilities = output.log_tags[0].exp()
        tags = self.tagger.calibrate_tags(probabilities)
        channels = get_channels(tags.amax(0))
        tally = torch.cat([channels**2, torch.ones_like(tokens).sum(1).float()])
        shares = attend_to_words(tags, output.word_weights[0], sentences[0])
        layers = [layer.sum(1) for layer in output.attention or ()]
        attention = torch.cat(layers) if layers else shares.new_zeros(0, 0, 0)
        return tally, shares, attention, torch.cat([tags, probabilities[:, TAG_COUNT:]], -1)


class _SceneLevel(nn.Module):
    """A scene's tally ends with its count of each term. `scene_of` is the scene index of each of `tokens`."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.regressor = copy.deepcopy(network.tone).cpu()

    def forward(
        self, tags: Tensor, profanity: Tensor, tokens: Tensor, scene_of: Tensor
    ) -> tuple[Tensor, ...]:
        lengths = torch.zeros_like(tags[:, 0]).scatter_add(0, scene_of, torch.ones_like(tokens).float())
        term_counts = self.regressor.count_terms(tokens, scene_of, tags.shape[0])
        return torch.cat([compute_scene_features(tags, profanity, lengths), term_counts], -1), score_scenes(
            tags
        )


class _ScriptLevel(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.regressor, self.head = copy.deepcopy(network.tone).cpu(), copy.deepcopy(network.script).cpu()

    def forward(self, tally: Tensor, dialogue_only: Tensor, hints: Tensor) -> HeadOutput:
        lexical = self.regressor(tally[:, FEATURE_WIDTH:], dialogue_only)
        return self.head(tally[:, :FEATURE_WIDTH], lexical, dialogue_only, hints)


def export_network(network: Network, directory: Path, quantize: bool = True) -> None:
    length, sentence_count = (
        Dim(name, max=CONFIG.segmentation.max_tokens) for name in ("tokens", "sentences")
    )
    inputs = {
        "tokens": torch.full((1, 9), 4),
        "spoken": torch.ones(1, 9, dtype=torch.long),
        "sentences": torch.ones(1, 3, 9),
    }
    axes = [{1: length}, {1: length}, {1: sentence_count, 2: length}]
    passage = _convert_to_onnx(_PassageLevel(network, quantize), inputs, axes, _PASSAGE_OUTPUTS)
    if quantize and network.passage.use_encoder:
        _save_quantized(passage, network.passage.encoder.config.hidden_size, directory / "passage.onnx")
    else:
        onnx.save(passage, directory / "passage.onnx")

    rows, token_count = {0: Dim("rows")}, {0: Dim("length")}
    inputs = {
        "passages": torch.zeros(5, TAG_COUNT),
        "swearing": torch.zeros(5, len(COUNT_FEATURES)),
        "tokens": torch.zeros(9, dtype=torch.long),
        "scene_of": torch.zeros(9, dtype=torch.long),
    }
    scene = _SceneLevel(network)
    axes = [rows, rows, token_count, token_count]
    onnx.save(_convert_to_onnx(scene, inputs, axes, _SCENE_OUTPUTS), directory / "scene.onnx")

    tally = scene(*inputs.values())[0]
    inputs = {"tally": tally, "dialogue_only": torch.zeros(5), "hints": torch.zeros(5, len(HINTS))}
    script = _convert_to_onnx(_ScriptLevel(network), inputs, [rows] * 3, _SCRIPT_OUTPUTS)
    onnx.save(script, directory / "script.onnx")


def _convert_to_onnx(
    module: nn.Module, inputs: dict[str, Tensor], dynamic_axes: list[dict[int, Dim]], outputs: Sequence[str]
) -> onnx.ModelProto:
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=dynamic_axes,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter records the source path behind each node, which must not ship.
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
    del graph.value_info[:]
    return model


def _save_quantized(model: onnx.ModelProto, min_dimension: int, path: Path) -> None:
    """Quantize only the encoder's matrices, whose dimensions are all at least `min_dimension`."""
    large = {each.name for each in model.graph.initializer if min(each.dims, default=0) >= min_dimension}
    nodes = [node.name for node in model.graph.node if node.op_type == "MatMul" and node.input[1] in large]
    # Seven bits, since processors without VNNI overflow at eight.
    quantize_dynamic(model, path, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_quantize=nodes)
