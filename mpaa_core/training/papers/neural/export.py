"""Exports a text-only system as a checkpoint of three ONNX graphs: passage, scene and script."""

import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mpaa_core.rating.checkpoint import TOKENIZER, VOCABULARY, load_checkpoint
from mpaa_core.training.manifest import clear_checkpoint, write_manifest
from mpaa_core.training.papers.neural.encoders import ExplainedPassage, TransformerEncoder
from mpaa_core.training.papers.neural.passages import EMPTY_VOCABULARY
from mpaa_core.training.papers.neural.training_module import RatingTrainingModule


class _FunctionModule(nn.Module):
    """Wraps `function` for export. `module` holds the parameters that it uses."""

    def __init__(self, module: nn.Module, function: Callable[..., Sequence[Tensor]]) -> None:
        super().__init__()
        self.module, self.function = module, function

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.function(*inputs))


def write_checkpoint(module: RatingTrainingModule, directory: Path) -> None:
    settings, tokenizer = module.source.settings, module.source.tokenizer
    encoder: Any = module.source.encoder.cpu().eval()
    top: Any = module.tops[settings.pooler_name].cpu()
    if isinstance(encoder, TransformerEncoder):
        encoder.model.set_attn_implementation("eager")  # SDPA returns no attention weights

    def encode_passage(tokens: Tensor) -> ExplainedPassage:
        return encoder.explain_passage(tokens, settings.pooler_name)

    def weight_passages(vectors: Tensor, scene_indices: Tensor) -> tuple[Tensor, Tensor]:
        passage_counts = torch.ones_like(scene_indices).sum(0, keepdim=True)
        states, weights = top.apply_head(vectors, passage_counts, scene_indices)
        return states * weights[:, None], weights

    def classify_script(features: Tensor) -> tuple[Tensor, Tensor]:
        logits, embedding = top.classify_features(features)
        return module.loss.compute_exceedance(logits), embedding

    precedent = load_checkpoint().precedent  # statistics of released films, independent of the model
    clear_checkpoint(directory)
    _export_graph(
        _FunctionModule(encoder, encode_passage),
        directory / "passage.onnx",
        inputs={"tokens": torch.ones(1, settings.max_tokens, dtype=torch.long)},
        output_names=["tally", "shares", "attention"],
        dynamic_axis=1,
    )
    _export_graph(
        _FunctionModule(top, weight_passages),
        directory / "scene.onnx",
        inputs={
            "in_order": torch.zeros(5, encoder.output_sizes[settings.pooler_name]),
            "scene_of": torch.tensor([0, 0, 1, 1, 1]),
        },
        output_names=["tally", "attention"],
    )
    _export_graph(
        _FunctionModule(top, classify_script),
        directory / "script.onnx",
        inputs={"tally": torch.zeros(2, top.head.output_size)},
        output_names=["beyond", "embedding"],
    )

    tokenizer.save(str(directory / TOKENIZER), pretty=False)
    (directory / VOCABULARY).write_text(json.dumps(asdict(EMPTY_VOCABULARY), default=sorted))
    manifest = {
        "recipe": asdict(settings),
        "cutting": asdict(settings.segmentation),
        "usual": {rating: {} for rating in precedent[0]},
        "precedent": precedent,
    }
    write_manifest(directory, manifest)


def _export_graph(
    module: nn.Module, path: Path, inputs: dict[str, Tensor], output_names: list[str], dynamic_axis: int = 0
) -> None:
    # Tracing is required, since the dynamo exporter does not support data-dependent shapes.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=output_names,
            dynamic_axes={name: {dynamic_axis: "length"} for name in inputs},
            dynamo=False,
        )
