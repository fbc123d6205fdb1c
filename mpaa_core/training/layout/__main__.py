"""Trains the layout models on a directory of screenplays as .txt files, and replaces the packaged weights."""

import argparse
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from mpaa_core.reading.conventions import split_cue
from mpaa_core.reading.layout.dialogue_classifier import tokenize_line
from mpaa_core.reading.layout.features import extract_layout_features
from mpaa_core.reading.layout.line_classifier import FORBIDDEN_SCORE, LineLabel, build_constraints
from mpaa_core.reading.layout.line_features import encode_lines
from mpaa_core.reading.layout.weights import NETWORK_WEIGHTS_PATH, WORD_WEIGHTS_PATH
from mpaa_core.training.layout.network import LineNetwork, compute_crf_loss
from mpaa_core.training.layout.reference import ReferenceParagraph, extract_reference
from mpaa_core.training.layout.synthesis import print_paragraphs, sample_style

References = list[list[ReferenceParagraph]]


@dataclass(frozen=True, slots=True)
class LayoutTrainingConfig:
    vocabulary_size: int = 8_000
    min_script_fraction: float = 0.08  # excludes the names of one film's characters from the vocabulary
    inverse_regularization: float = 0.3
    excerpt_count: int = 30_000
    mixed_style_fraction: float = 0.15
    excerpt_lengths: tuple[int, ...] = (4, 6, 10, 16, 30, 60, 120, 320)  # paragraphs
    window_length: int = 32
    hidden_size: int = 48
    batch_size: int = 128
    epoch_count: int = 7
    learning_rate: float = 4e-3
    seed: int = 0


def train_word_model(references: References, config: LayoutTrainingConfig) -> None:
    token_lists, is_spoken = [], []
    script_counts: Counter[str] = Counter()
    for paragraphs in references:
        cast = frozenset(split_cue(each.text)[0].upper() for each in paragraphs if each.kind == "character")
        examples = [each for each in paragraphs if each.kind in ("action", "dialogue")]
        # The first 12 words have the same length distribution in both classes.
        script_tokens = [tokenize_line(" ".join(each.text.split()[:12]), cast) for each in examples]
        script_counts.update({token for tokens in script_tokens for token in tokens})
        token_lists += script_tokens
        is_spoken += [each.kind == "dialogue" for each in examples]
    vocabulary = sorted(
        token
        for token, count in sorted(script_counts.items(), key=lambda item: (-item[1], item[0]))[
            : config.vocabulary_size
        ]
        if count >= config.min_script_fraction * len(references)
    )
    counts = CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(token_lists)
    model = LogisticRegression(
        C=config.inverse_regularization, fit_intercept=False, class_weight="balanced", max_iter=300
    ).fit(counts, is_spoken)
    np.savez_compressed(WORD_WEIGHTS_PATH, tokens=vocabulary, weights=model.coef_[0].astype(np.float16))


def build_windows(references: References, config: LayoutTrainingConfig) -> list[torch.Tensor]:
    """Return features, labels, constraints and mask, each of shape (windows, window_length, ...)."""
    random = Random(config.seed)
    windows: list[list[np.ndarray]] = [[], [], [], []]
    for _ in range(config.excerpt_count):
        paragraphs = random.choice(references)
        excerpt = _sample_excerpt(paragraphs, random.choice(config.excerpt_lengths), random)
        lines, line_labels = print_paragraphs(excerpt, sample_style(random), random)
        if random.random() < config.mixed_style_fraction:
            # A scene pasted from another document keeps that document's layout.
            excerpt = _sample_excerpt(paragraphs, random.randint(4, 4 + len(excerpt) // 3), random)
            pasted_lines, pasted_labels = print_paragraphs(excerpt, sample_style(random), random)
            lines, line_labels = lines + pasted_lines, line_labels + pasted_labels
        if len(lines) < 2:
            continue
        layout = extract_layout_features(lines)
        constraints = build_constraints(lines, layout)
        labels = np.array(line_labels)
        # A corrupted cue that has lost the shape of one is unspoken.
        labels[constraints[np.arange(len(labels)), labels] < 0] = LineLabel.UNSPOKEN
        labels[:-1][(labels[:-1] == LineLabel.CUE) & (labels[1:] != LineLabel.SPEECH)] = LineLabel.UNSPOKEN
        window_count = math.ceil((len(lines) + 1) / config.window_length)
        padding = (1, window_count * config.window_length - len(lines) - 1)
        mask = np.pad(np.ones(len(lines), np.float32), padding)
        constraints = np.pad(constraints, (padding, (0, 0)))
        constraints[mask == 0, LineLabel.CUE :] = FORBIDDEN_SCORE
        features = np.pad(encode_lines(lines, layout).astype(np.float16), (padding, (0, 0)))
        arrays: list[np.ndarray] = [features, np.pad(labels, padding), constraints, mask]
        for parts, array in zip(windows, arrays, strict=True):
            parts.append(array.reshape(window_count, config.window_length, *array.shape[1:]))
    return [torch.from_numpy(np.concatenate(parts)) for parts in windows]


def _sample_excerpt(
    paragraphs: list[ReferenceParagraph], length: int, random: Random
) -> list[ReferenceParagraph]:
    first_kinds = random.choice([("heading",), ("heading",), ("character", "action")])
    starts = [index for index, each in enumerate(paragraphs) if each.kind in first_kinds]
    start = random.choice(starts or [0])
    end = start + length
    while end < len(paragraphs) and paragraphs[end].kind in ("dialogue", "parenthetical"):
        end += 1
    return paragraphs[start:end]


def train_network(windows: list[torch.Tensor], config: LayoutTrainingConfig) -> None:
    torch.manual_seed(config.seed)
    features, labels, constraints, mask = windows
    network = LineNetwork(features.shape[2], config.hidden_size)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    step_count = config.epoch_count * math.ceil(len(features) / config.batch_size)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, config.learning_rate, total_steps=step_count)
    for epoch in range(config.epoch_count):
        losses = []
        for batch in torch.randperm(len(features)).split(config.batch_size):
            scores = network(features[batch].float(), mask[batch])
            loss = compute_crf_loss(scores, labels[batch], constraints[batch], mask[batch])
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        print(f"Epoch {epoch + 1}: loss {np.mean(losses):.4f}", flush=True)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    np.savez_compressed(NETWORK_WEIGHTS_PATH, allow_pickle=False, **weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input_directory", type=Path)
    paths = sorted(parser.parse_args().input_directory.glob("*.txt"))
    references = [found for path in paths if (found := extract_reference(path.read_text(encoding="utf-8")))]
    if len(references) < 2:
        parser.error(f"Expected 2 or more consistently indented screenplays, found {len(references)}.")
    print(f"{len(references)} of {len(paths)} screenplays are consistently indented", flush=True)
    config = LayoutTrainingConfig()
    train_word_model(references, config)
    train_network(build_windows(references, config), config)


if __name__ == "__main__":
    main()
